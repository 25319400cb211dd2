package debuginfo

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"
)

func TestOnlyArgumentsThatAreConstantOnEveryPathAreTaken(t *testing.T) {
	const (
		loadRBX  = "488d1df90f0000 " // lea 0xff9(%rip), %rbx
		copyRBX  = "4889de "         // mov %rbx, %rsi
		loadESI  = "be00200000 "     // mov $0x2000, %esi
		clearEDX = "31d2 "           // xor %edx, %edx
		loadEDX  = "ba01000000 "     // mov $1, %edx
		call     = "ffd0 "           // call *%rax
	)
	for _, c := range []struct {
		name, code string
		want       []constantCall
	}{
		{"direct", loadESI + loadEDX + call, []constantCall{{address: 0x100a, second: 0x2000, third: 1}}},
		{"loop", loadRBX + copyRBX + clearEDX + call + "75f7", []constantCall{{address: 0x100c, second: 0x2000}}},
		{"lost in a call", loadESI + call + clearEDX + call, nil},
		{"two sites share a call", loadESI + clearEDX + "7505" + loadEDX + call, nil},
		{"low byte changed", loadESI + clearEDX + "40b601" + call, nil},
		{"AVX", "c5f877" + loadESI + clearEDX + call, []constantCall{{address: 0x100a, second: 0x2000}}},
		{"cut short in AVX", "c5f8", nil},
		{"cut short in long AVX", "c4e178", nil},
		{"cut short in AVX-512", "62f17c48", nil},
		{"cut short", loadESI + clearEDX + call + "e8", nil},
	} {
		code, err := hex.DecodeString(strings.ReplaceAll(c.code, " ", ""))
		if err != nil {
			t.Fatal(err)
		}
		if got := constantCalls(code, 0x1000); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %x, want %x", c.name, got, c.want)
		}
	}
}

func FuzzMachineCode(f *testing.F) {
	const start = 0x1000
	f.Add([]byte("\x48\x8d\x1d\xf9\x0f\x00\x00\x48\x89\xde\x31\xd2\xff\xd0\x75\xf7\xc5\xf8\x77"))
	f.Fuzz(func(t *testing.T, code []byte) {
		for _, call := range constantCalls(code, start) {
			if call.address < start || call.address >= start+uint64(len(code)) {
				t.Errorf("a call at %#x is outside the code", call.address)
			}
		}
	})
}
