package load

import (
	"testing"

	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/object"
)

func TestLostMappingsAfterLLD(t *testing.T) {
	tests := []struct {
		name         string
		format       object.Format
		mappingBytes uint64
		hasUnits     bool
		want         bool
	}{
		{name: "collected", format: object.PE, hasUnits: true, want: true},
		{name: "some functions were built without a mapping", format: object.PE, hasUnits: true, mappingBytes: 40},
		{name: "all were built without a mapping", format: object.PE},
		{name: "not for Windows", format: object.ELF, hasUnits: true},
	}
	for _, test := range tests {
		b := &Binary{Target: object.Target{Format: test.format}, audit: audit{unmapped: []uint64{1}}}
		b.Sizes[object.Functions] = test.mappingBytes
		if test.hasUnits {
			b.Mapping = covmap.Mapping{Versions: append(b.Versions, 6)}
		}
		if got := b.lostMappings(); got != test.want {
			t.Errorf("%s: lostMappings() = %v, want %v", test.name, got, test.want)
		}
	}
}
