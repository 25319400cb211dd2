package symtab

import (
	"encoding/binary"
	"math"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/profcov/profcov/internal/wire"
)

// Each step of MD5 waits for the one before, so a processor can only go faster by hashing several names
// side by side. With crypto/md5 alone, "merge --sparse" takes 8% more CPU time on the C++ workload of
// docs/performance.md, and 16% more on the Rust one.
const (
	lanes     = 8
	blockSize = 64
)

// md5Step is the constant of a step, and the offset of its words among those that md5Blocks has laid out.
type md5Step struct{ constant, offset uint32 }

// md5Steps computes the 64 steps as RFC 1321 defines them.
var md5Steps = sync.OnceValue(func() *[64]md5Step {
	steps := new([64]md5Step)
	for i := range steps {
		wordByRound := [...]int{i, 5*i + 1, 3*i + 5, 7 * i}
		word := wordByRound[i/16] % 16
		steps[i] = md5Step{
			constant: uint32(math.Abs(math.Sin(float64(i+1))) * (1 << 32)),
			offset:   uint32(word * 4 * lanes),
		}
	}
	return steps
})

// md5State has the four words of MD5's state, for each lane.
type md5State [4][lanes]uint32

func (s *md5State) reset(lane int) {
	s[0][lane] = 0x67452301
	s[1][lane] = 0xefcdab89
	s[2][lane] = 0x98badcfe
	s[3][lane] = 0x10325476
}

// hash returns the first 8 bytes of a lane's digest.
func (s *md5State) hash(lane int) uint64 { return uint64(s[1][lane])<<32 | uint64(s[0][lane]) }

// md5Blocks adds one block to the state of each lane.
//
//go:noescape
func md5Blocks(state *md5State, blocks *[lanes]*byte, steps *[64]md5Step)

// lane is one name on its way through MD5.
type lane struct {
	// result is nil while the lane is idle.
	result *uint64
	// body has the whole blocks that are left, and tail the padded end, which lies in buffer.
	body, tail []byte
	buffer     [2 * blockSize]byte
}

// start gives the lane a name. Only its last bytes are copied, to be padded with a 1 bit, zeros and its length.
func (l *lane) start(name string, result *uint64) {
	const lengthSize = 8
	wholeBlocks := len(name) &^ (blockSize - 1)
	l.result = result
	l.body = unsafe.Slice(unsafe.StringData(name), wholeBlocks)
	l.buffer = [2 * blockSize]byte{}
	rest := copy(l.buffer[:], name[wholeBlocks:])
	l.buffer[rest] = 0x80
	l.tail = l.buffer[:wire.AlignUp(rest+1+lengthSize, blockSize)]
	binary.LittleEndian.PutUint64(l.tail[len(l.tail)-lengthSize:], 8*uint64(len(name)))
}

func (l *lane) hasBlocks() bool { return len(l.body)+len(l.tail) > 0 }

// takeBlock returns the start of the next block. An idle lane gives one whose hash nobody reads.
func (l *lane) takeBlock() *byte {
	if len(l.body) == 0 {
		l.body = l.tail
		l.tail = nil
	}
	if len(l.body) == 0 {
		return &l.buffer[0]
	}
	block := &l.body[0]
	l.body = l.body[blockSize:]
	return block
}

// hashInLanes is hashAll for processors with AVX2. It reports false for others, and for a lone name.
// A lane that finishes a name takes the next at once, so names of different lengths keep all lanes busy.
func hashInLanes(hashes []uint64, next func() string) bool {
	if !cpu.X86.HasAVX2 || len(hashes) < 2 {
		return false
	}
	var (
		all               [lanes]lane
		state             md5State
		blocks            [lanes]*byte
		started, finished int
	)
	steps := md5Steps()
	for finished < len(hashes) {
		for i := range all {
			l := &all[i]
			if l.result != nil && !l.hasBlocks() {
				*l.result = state.hash(i)
				l.result = nil
				finished++
			}
			if l.result == nil && started < len(hashes) {
				l.start(next(), &hashes[started])
				state.reset(i)
				started++
			}
			blocks[i] = l.takeBlock()
		}
		md5Blocks(&state, &blocks, steps)
	}
	return true
}
