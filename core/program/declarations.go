package program

import (
	"slices"

	"frepl/core/api"
)

// Decls lists what this package offers to users.
func Decls() []api.Decl {
	return slices.Concat(
		buffersDecls(),
		checksDecls(),
		controlDecls(),
		copiesDecls(),
		flowDecls(),
		loopsDecls(),
		programsDecls(),
		runDecls(),
		samplesDecls(),
		streamsDecls(),
	)
}

// Classes lists this package's kinds of object that users can hold.
func Classes() []api.Class {
	return []api.Class{
		api.ClassOf[Buffer]("Buffer", "Remote memory: rows off the chip, one set for each replica."),
		api.ClassOf[Function]("DeviceFunction", "A program whose code is stored once, however many calls there are."),
		api.ClassOf[FunctionBuffer]("FunctionBuffer", "A function's code, kept off the chip."),
		api.ClassOf[HostFunction]("HostFunction", "A JavaScript function that a program can call."),
		api.ClassOf[Program]("Program", "A program for the device, as a value."),
		api.ClassOf[InputStream]("InputStream", "A stream from the host to the device."),
		api.ClassOf[OutputStream]("OutputStream", "A stream from the device to the host."),
	}
}
