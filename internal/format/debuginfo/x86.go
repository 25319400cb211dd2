package debuginfo

import (
	"bytes"

	"golang.org/x/arch/x86/x86asm"
)

// constantCall is a call whose second and third arguments are constants, under the System V convention.
type constantCall struct {
	address       uint64
	second, third uint64
}

// instruction is one of a function, with what the registers hold before it.
type instruction struct {
	x86asm.Inst
	address   uint64
	before    registers
	isReached bool
}

// constantCalls follows the constants in the registers through the x86-64 code of a function. Optimised code often
// loads an argument once, outside a loop. A function that cannot be decoded gives no calls.
func constantCalls(code []byte, address uint64) (calls []constantCall) {
	instructions := decode(code, address)
	propagate(instructions)
	for _, in := range instructions {
		second, third := in.before.get(x86asm.RSI), in.before.get(x86asm.RDX)
		if in.Op == x86asm.CALL && second.state == constant && third.state == constant {
			calls = append(calls, constantCall{address: in.address, second: second.number, third: third.number})
		}
	}
	return calls
}

// misread has the instructions that x86asm refuses or gives a wrong length. None changes a general register.
var misread = [][]byte{
	{0xf3, 0x0f, 0x1e, 0xfa}, // endbr64
	{0xc5, 0xf8, 0x77},       // vzeroupper
	{0xc5, 0xfc, 0x77},       // vzeroall
}

// decodeFirst reads the instruction at the start of some code.
func decodeFirst(code []byte) (x86asm.Inst, bool) {
	for _, encoding := range misread {
		if bytes.HasPrefix(code, encoding) {
			return x86asm.Inst{Op: x86asm.NOP, Len: len(encoding)}, true
		}
	}
	inst, err := x86asm.Decode(code, 64)
	return inst, err == nil && inst.Op != 0
}

func decode(code []byte, address uint64) (instructions []instruction) {
	for len(code) > 0 {
		inst, ok := decodeFirst(code)
		if !ok {
			return nil
		}
		instructions = append(instructions, instruction{Inst: inst, address: address})
		code = code[inst.Len:]
		address += uint64(inst.Len)
	}
	return instructions
}

// propagate fills in what the registers hold before each instruction.
func propagate(instructions []instruction) {
	indexOf := map[uint64]int{}
	for i, in := range instructions {
		indexOf[in.address] = i
	}
	// Code that no direct jump reaches, such as a case of a switch, is a start of its own.
	for start := range instructions {
		if instructions[start].isReached {
			continue
		}
		instructions[start].isReached = true
		for pending := []int{start}; len(pending) > 0; pending = pending[1:] {
			in := &instructions[pending[0]]
			after := in.execute()
			for _, address := range in.successors() {
				i, isInside := indexOf[address]
				if isInside && instructions[i].enter(after) {
					pending = append(pending, i)
				}
			}
		}
	}
}

// enter adds one way to reach an instruction, and reports whether that told anything new.
func (in *instruction) enter(incoming registers) bool {
	old := in.before
	for i, v := range incoming {
		if in.before[i].state == unseen {
			in.before[i] = v
		} else if v.state != unseen && v != in.before[i] {
			in.before[i] = value{state: varying}
		}
	}
	isNew := !in.isReached || in.before != old
	in.isReached = true
	return isNew
}

func (in *instruction) end() uint64 { return in.address + uint64(in.Len) }

// successors returns the addresses that can run next, as far as the instruction itself tells.
func (in *instruction) successors() (addresses []uint64) {
	if distance, isDirect := in.Args[0].(x86asm.Rel); isDirect && in.Op != x86asm.CALL {
		addresses = append(addresses, in.end()+uint64(distance))
	}
	if in.Op != x86asm.JMP && in.Op != x86asm.RET && in.Op != x86asm.UD2 {
		addresses = append(addresses, in.end())
	}
	return addresses
}

// execute returns what the registers hold after an instruction. It knows the ways in which compilers load a
// constant, and takes any other instruction to change its first operand.
func (in *instruction) execute() registers {
	after := in.before
	result := value{state: varying}
	switch in.Op {
	case x86asm.CMP, x86asm.TEST, x86asm.PUSH:
		return after
	case x86asm.CALL:
		for _, register := range callerSaved {
			after.set(register, result)
		}
		return after
	case x86asm.MOV:
		switch source := in.Args[1].(type) {
		case x86asm.Imm:
			result = value{state: constant, number: uint64(source)}
		case x86asm.Reg:
			result = in.before.get(source)
		}
	case x86asm.LEA:
		if source, _ := in.Args[1].(x86asm.Mem); source.Base == x86asm.RIP {
			result = value{state: constant, number: in.end() + uint64(int32(source.Disp))}
		}
	case x86asm.XOR:
		if in.Args[0] == in.Args[1] {
			result = value{state: constant}
		}
	}
	if destination, isRegister := in.Args[0].(x86asm.Reg); isRegister {
		after.set(destination, result)
	}
	return after
}

var callerSaved = []x86asm.Reg{
	x86asm.RAX, x86asm.RCX, x86asm.RDX, x86asm.RSI, x86asm.RDI, x86asm.R8, x86asm.R9, x86asm.R10, x86asm.R11,
}

// value is what is known of a register on all the paths that were followed.
type value struct {
	state  knowledge
	number uint64
}

type knowledge uint8

const (
	unseen knowledge = iota // no path has set it
	constant
	varying
)

// registers has the general registers, from RAX to R15.
type registers [16]value

func (r *registers) get(register x86asm.Reg) value {
	switch {
	case x86asm.RAX <= register && register <= x86asm.R15:
		return r[register-x86asm.RAX]
	case x86asm.EAX <= register && register <= x86asm.R15L:
		return r[register-x86asm.EAX]
	}
	return value{state: varying}
}

func (r *registers) set(register x86asm.Reg, v value) {
	switch {
	case x86asm.RAX <= register && register <= x86asm.R15:
		r[register-x86asm.RAX] = v
	case x86asm.EAX <= register && register <= x86asm.R15L:
		v.number = uint64(uint32(v.number))
		r[register-x86asm.EAX] = v
	// A write of fewer than 32 bits keeps the rest of the register.
	case x86asm.AX <= register && register <= x86asm.R15W:
		r[register-x86asm.AX] = value{state: varying}
	case x86asm.AH <= register && register <= x86asm.R15B:
		r[register-x86asm.AH] = value{state: varying}
	case x86asm.AL <= register && register <= x86asm.BL:
		r[register-x86asm.AL] = value{state: varying}
	}
}
