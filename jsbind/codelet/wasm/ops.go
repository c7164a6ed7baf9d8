package wasm

// Op is an instruction's code. One of two bytes has its prefix in the upper byte.
type Op uint16

// The instructions that Code has methods for.
const (
	block    Op = 0x02
	loop     Op = 0x03
	ifThen   Op = 0x04
	end      Op = 0x0b
	br       Op = 0x0c
	brIf     Op = 0x0d
	call     Op = 0x10
	localGet Op = 0x20
	localSet Op = 0x21
	i32Const Op = 0x41
	i64Const Op = 0x42
	f64Const Op = 0x44
)

// The other instructions in use, under their names in the specification.
const (
	Else   Op = 0x05
	Return Op = 0x0f
	Select Op = 0x1b

	I32Load    Op = 0x28
	I64Load    Op = 0x29
	F32Load    Op = 0x2a
	F64Load    Op = 0x2b
	I64Load8S  Op = 0x30
	I64Load8U  Op = 0x31
	I64Load16S Op = 0x32
	I64Load16U Op = 0x33
	I64Load32S Op = 0x34
	I64Load32U Op = 0x35

	I64Store   Op = 0x37
	F32Store   Op = 0x38
	F64Store   Op = 0x39
	I32Store   Op = 0x36
	I32Store8  Op = 0x3a
	I32Store16 Op = 0x3b

	I32Eqz Op = 0x45
	I64Eqz Op = 0x50
	I64Eq  Op = 0x51
	I64Ne  Op = 0x52
	I64LtS Op = 0x53
	I64GtS Op = 0x55
	I64GtU Op = 0x56
	I64LeS Op = 0x57
	I64GeS Op = 0x59
	I64GeU Op = 0x5a
	F64Eq  Op = 0x61
	F64Ne  Op = 0x62
	F64Lt  Op = 0x63
	F64Gt  Op = 0x64
	F64Le  Op = 0x65
	F64Ge  Op = 0x66

	I32Clz  Op = 0x67
	I32Mul  Op = 0x6c
	I32RemU Op = 0x70
	I32And  Op = 0x71
	I32Or   Op = 0x72
	I32Xor  Op = 0x73
	I32Shl  Op = 0x74
	I32ShrS Op = 0x75
	I32ShrU Op = 0x76

	I64Add  Op = 0x7c
	I64Sub  Op = 0x7d
	I64Mul  Op = 0x7e
	I64RemU Op = 0x82
	I64And  Op = 0x83
	I64Or   Op = 0x84
	I64Shl  Op = 0x86

	F64Abs   Op = 0x99
	F64Neg   Op = 0x9a
	F64Ceil  Op = 0x9b
	F64Floor Op = 0x9c
	F64Trunc Op = 0x9d
	F64Sqrt  Op = 0x9f
	F64Add   Op = 0xa0
	F64Sub   Op = 0xa1
	F64Mul   Op = 0xa2
	F64Div   Op = 0xa3
	F64Min   Op = 0xa4
	F64Max   Op = 0xa5

	I32WrapI64        Op = 0xa7
	I64ExtendI32S     Op = 0xac
	I64ExtendI32U     Op = 0xad
	F32DemoteF64      Op = 0xb6
	F64ConvertI64S    Op = 0xb9
	F64PromoteF32     Op = 0xbb
	F64ReinterpretI64 Op = 0xbf
	I64TruncSatF64S   Op = 0xfc06
)
