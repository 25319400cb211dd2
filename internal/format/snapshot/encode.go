package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/profcov/profcov/internal/par"
)

// Encode returns the file. Equal snapshots give equal bytes.
//
// If isNewShard is set, the snapshot has counts that no snapshot had before, and its
// header gets one more shard, which is named by the contents.
func (s *Snapshot) Encode(isNewShard bool) ([]byte, error) {
	if err := checkLines(s.Flats); err != nil {
		return nil, err
	}
	var sections [sectionCount][]byte
	par.Both(func() {
		sections[codeSection] = appendCode(nil, &s.Code)
		sections[runsSection] = appendRuns(nil, s.Runs)
		sections[testsSection] = appendList(nil, s.Tests, appendTest)
	}, func() {
		sections[namesSection] = appendList(nil, s.Names, appendString)
		sections[flatsSection] = appendList(nil, s.Flats, appendFileFlats)
		sections[sourcesSection] = appendList(nil, s.Sources, appendSource)
	})
	header := s.Header
	if isNewShard {
		header.Shards = append(slices.Clip(header.Shards), shardName(s.Origin, &sections))
	}
	sections[headerSection] = header.encode()
	return pack(&sections)
}

// shardName is a digest of the origin, the code, the counts and the tests.
func shardName(origin string, sections *[sectionCount][]byte) string {
	const size = 16
	digest := sha256.New()
	digest.Write([]byte(origin))
	for _, s := range []section{codeSection, runsSection, flatsSection, testsSection} {
		digest.Write(sections[s])
	}
	return hex.EncodeToString(digest.Sum(nil)[:size])
}
