package symtab

import (
	"encoding/binary"
	"math"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/profcov/profcov/internal/wire"
)

// Each step of MD5 waits for the one before, so a processor can only go faster by hashing several names side by side.
const (
	lanes     = 8
	blockSize = 64
)

// md5Step is the constant of a step, and the offset of its words among those that md5Blocks has laid out.
type md5Step struct{ constant, offset uint32 }

var md5Steps = sync.OnceValue(func() (steps *[64]md5Step) {
	steps = new([64]md5Step)
	for i := range steps {
		word := [...]int{i, 5*i + 1, 3*i + 5, 7 * i}[i/16] % 16
		steps[i] = md5Step{uint32(math.Abs(math.Sin(float64(i+1))) * (1 << 32)), uint32(word * 4 * lanes)}
	}
	return steps
})

// md5Blocks adds one block to the state of each lane.
//
//go:noescape
func md5Blocks(state *[4][lanes]uint32, blocks *[lanes]*byte, steps *[64]md5Step)

// lane is one name on its way through MD5.
type lane struct {
	// result is nil while the lane is idle.
	result *uint64
	// body has the whole blocks that are left, and tail the padded end, which lies in buffer.
	body, tail []byte
	buffer     [2 * blockSize]byte
}

func (l *lane) start(name string, result *uint64) {
	whole := len(name) &^ (blockSize - 1)
	l.result, l.body, l.buffer = result, unsafe.Slice(unsafe.StringData(name), whole), [2 * blockSize]byte{}
	rest := copy(l.buffer[:], name[whole:])
	l.buffer[rest], l.tail = 0x80, l.buffer[:wire.AlignUp(rest+1+8, blockSize)]
	binary.LittleEndian.PutUint64(l.tail[len(l.tail)-8:], 8*uint64(len(name)))
}

// hashInLanes is hashEach for processors with AVX2. It reports whether this is one.
func hashInLanes(text string, hashes []uint64) bool {
	if !cpu.X86.HasAVX2 {
		return false
	}
	var all [lanes]lane
	var state [4][lanes]uint32
	var blocks [lanes]*byte
	for steps, started, finished := md5Steps(), 0, 0; finished < len(hashes); md5Blocks(&state, &blocks, steps) {
		for i := range all {
			l := &all[i]
			if len(l.body)+len(l.tail) == 0 {
				if l.result != nil {
					*l.result, l.result, finished = uint64(state[1][i])<<32|uint64(state[0][i]), nil, finished+1
				}
				if blocks[i] = &l.buffer[0]; started == len(hashes) {
					continue
				}
				var name string
				name, text, _ = strings.Cut(text, separator)
				l.start(name, &hashes[started])
				state[0][i], state[1][i], state[2][i], state[3][i], started = 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, started+1
			}
			if len(l.body) == 0 {
				l.body, l.tail = l.tail, nil
			}
			blocks[i], l.body = &l.body[0], l.body[blockSize:]
		}
	}
	return true
}
