package main

import "fmt"

// The window routines keep a block of a convolution's outputs in registers while they go through a list of
// runs. They differ from the tile routines in that every row, and every run, starts at a place of its own.
// The kernel package's windowTile type holds their arguments.

// General registers of the window routines, besides tileArgs, rowOfB and depthLeft.
const (
	inputBytes      = "DX" // from the start of each row's input
	currentRun      = "R12"
	inputStepBytes  = "R13"
	weightStepBytes = "R14"
	laterWeights    = "R15" // to prefetch
)

// rowInputs are the registers that point to each row's input.
func rowInputs() []string { return []string{"SI", "DI", "R8", "R9", "R10", "R11"} }

func windowField(name string) string { return "windowTile_" + name + "(" + tileArgs + ")" }

func windowFieldLength(name string) string { return "(windowTile_" + name + "+8)(" + tileArgs + ")" }

func runField(name string) string { return "termRun_" + name + "(" + currentRun + ")" }

// endField is a field of the chainEnd of the run before the current one.
func endField(name string) string {
	return "(termRun_chainEnd+chainEnd_" + name + "-termRun__size)(" + currentRun + ")"
}

func rowField(name string, row int, rows string) string {
	return fmt.Sprintf("(windowRow_%s+%d*windowRow__size)(%s)", name, row, rows)
}

func windowRoutines() []routine {
	tile := func(name string, depthwise bool) routine {
		return routine{
			name: name, params: params("*windowTile", "t"),
			assemble: func(a *assembler) { assembleWindow(a, depthwise) },
		}
	}
	return []routine{tile("convolveTile", false), tile("depthwiseTile", true)}
}

// windowShape is one version of a window routine. A depthwise one has an input for each lane.
type windowShape struct {
	tileShape
	depthwise bool
}

func assembleWindow(a *assembler, depthwise bool) {
	const cols, lastLanes = depthLeft, inputBytes
	a.op("MOVQ", a.arg("t"), tileArgs)
	a.op("MOVQ", windowField("runs"), currentRun)
	a.op("MOVQ", windowField("cols"), cols)
	a.op("LEAQ", "-1("+cols+")", lastLanes)
	a.op("ANDQ", imm(a.lanes-1), lastLanes)
	a.op("INCQ", lastLanes)
	a.setTailMask(lastLanes)
	a.op("MOVQ", windowField("weights"), laterWeights)
	a.op("ADDQ", windowField("ahead"), laterWeights)
	for _, shape := range chooseShape(a, []int{6, 5, 4, 3, 2, 1}, windowFieldLength("rows"), cols) {
		windowShape{shape, depthwise}.assemble()
	}
}

// eachOutput visits the tile's places in the output. It overwrites the registers of the inner loop.
func (s windowShape) eachOutput(visit func(total, address string, masked bool)) {
	const rows, output, offset = depthLeft, rowOfB, inputBytes
	s.op("MOVQ", windowField("rows"), rows)
	s.op("MOVQ", windowField("output"), output)
	for row := range s.rows {
		s.loadStride(rowField("output", row, rows), offset)
		for v := range s.width {
			visit(s.total(row, v), s.at(v, output, offset), s.masked(v))
		}
	}
}

func (s windowShape) assemble() {
	id := s.id()
	s.label(id)
	const rows, input = depthLeft, rowOfB
	s.op("MOVQ", windowField("rows"), rows)
	s.op("MOVQ", windowField("input"), input)
	for row, register := range rowInputs()[:s.rows] {
		s.op("MOVQ", rowField("input", row, rows), register)
		s.op("LEAQ", "("+input+")("+register+"*4)", register)
	}
	if !s.isNEON() {
		s.eachOutput(func(_, address string, _ bool) { s.op("PREFETCHT0", address) })
	}
	s.op("CMPB", windowField("resumes"), "$0")
	s.op("JEQ", id+"_zero")
	s.eachOutput(func(total, address string, masked bool) { s.load(address, total, masked) })
	s.op("JMP", id+"_run")
	s.label(id + "_zero")
	for _, total := range s.vectors(0, s.rows*s.width) {
		s.op("VXORPS", total, total, total)
	}

	s.label(id + "_run")
	s.op("MOVQ", runField("count"), depthLeft)
	s.jumpIf(depthLeft, "EQ", "$0", id+"_ran")
	s.op("MOVQ", windowField("weights"), rowOfB)
	s.op("MOVQ", runField("weights"), inputBytes)
	s.op("LEAQ", "("+rowOfB+")("+inputBytes+"*4)", rowOfB)
	s.loadStride(runField("input"), inputBytes)
	s.loadStride(runField("inputStep"), inputStepBytes)
	s.loadStride(runField("weightStep"), weightStepBytes)
	s.op("PCALIGN", "$32")
	s.label(id + "_step")
	s.step()
	s.op("DECQ", depthLeft)
	s.op("JNE", id+"_step")

	s.label(id + "_ran")
	s.op("ADDQ", "$termRun__size", currentRun)
	s.jumpIf(endField("then"), "EQ", "$const_chainGoesOn", id+"_run")
	s.endChain()
	s.op("SUBQ", windowField("weights"), laterWeights)
	s.op("MOVQ", laterWeights, windowField("ahead"))
	s.ret()
}

func (s windowShape) ofInput() string { return s.vector((tileRows + 1) * s.tileVectors()) }

// step adds one term to every total.
func (s windowShape) step() {
	weights := s.vectors(tileRows*s.tileVectors(), s.width)
	for v, register := range weights {
		s.load(s.at(v, rowOfB), register, s.masked(v))
	}
	for row, input := range rowInputs()[:s.rows] {
		x := s.ofInput()
		if !s.depthwise {
			x = s.loadFactor(s.at(0, input, inputBytes), x)
		}
		for v, register := range weights {
			if s.depthwise {
				s.load(s.at(v, input, inputBytes), s.ofInput(), s.masked(v))
			}
			s.op("VFMADD231PS", register, x, s.total(row, v))
		}
	}
	if !s.partial && !s.depthwise && s.rows == tileRows {
		for line := 0; line < s.width*s.bytes(); line += 64 {
			s.op("PREFETCHT0", fmt.Sprintf("%d(%s)(%s*2)", line, rowOfB, weightStepBytes))
		}
	}
	if !s.depthwise && !s.isNEON() {
		s.op("PREFETCHT1", "("+laterWeights+")")
		s.op("ADDQ", windowField("aheadStep"), laterWeights)
	}
	s.op("ADDQ", inputStepBytes, inputBytes)
	s.op("ADDQ", weightStepBytes, rowOfB)
}

// endChain adds sums from the stack to the totals, and stores those. It falls through if the call is over.
func (s windowShape) endChain() {
	const slot, addsLeft, slotBytes = rowOfB, depthLeft, "$(4*const_stackSlot)"
	id, totals := s.id(), s.vectors(0, s.rows*s.width)
	s.loadStride(endField("top"), slot)
	s.op("ADDQ", windowField("stack"), slot)
	s.op("MOVQ", endField("adds"), addsLeft)
	s.whileAtLeast(id+"_add", addsLeft, 1, func() {
		s.op("SUBQ", slotBytes, slot)
		for i, total := range totals {
			s.op("VADDPS", s.at(i, slot), total, total)
		}
	})
	s.jumpIf(endField("then"), "EQ", "$const_chainFinishes", id+"_finish")
	for i, total := range totals {
		s.store(total, s.at(i, slot), false)
	}
	s.jumpIf(endField("then"), "EQ", "$const_chainWaits", id+"_zero")
	s.op("JMP", id+"_done")
	s.label(id + "_finish")
	s.eachOutput(s.store)
	s.label(id + "_done")
}
