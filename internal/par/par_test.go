package par

import (
	"bytes"
	"io"
	"runtime"
	"testing"
)

func TestStreamKeepsTheOrderOfPiecesOfAnySize(t *testing.T) {
	blocks := func(index int) int { return index * index % 7 * 10 }
	block := func(index int) []byte { return bytes.Repeat([]byte{byte(index)}, 60_000) }
	var got, want bytes.Buffer
	for index := range 30 {
		want.Write(bytes.Repeat(block(index), blocks(index)))
	}
	err := Stream(WithWorkers(t.Context(), 5), &got, 30, func(_, index int, piece *Piece) {
		for range blocks(index) {
			piece.Data = append(piece.Data, block(index)...)
			piece.Spill()
		}
	})
	if err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("%d bytes, want %d; %v", got.Len(), want.Len(), err)
	}
}

func TestStreamEndsWhenAWriteFails(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	err := Stream(t.Context(), writer, 1000, func(_, _ int, piece *Piece) {
		piece.Data = make([]byte, 3<<20)
		piece.Spill()
	})
	if err != io.ErrClosedPipe {
		t.Error(err)
	}
}

func TestWorkersStayFixedWhenProcessorsAreAdded(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	ctx := Begin(t.Context())
	done := make([]int, Workers(ctx))
	runtime.GOMAXPROCS(4)
	Each(ctx, 1000, func(worker, _ int) {
		done[worker]++
		runtime.Gosched()
	})
	if len(done) != 1 || done[0] != 1000 {
		t.Errorf("items done by each worker: %v, want [1000]", done)
	}
}
