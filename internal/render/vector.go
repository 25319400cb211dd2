package render

import (
	"fmt"

	"github.com/profcov/profcov/internal/cover"
)

// SpellVector writes a test as "T F - -> false".
func SpellVector(vector cover.Vector) string {
	var text []byte
	for _, value := range vector.Values {
		text = append(text, value.Letter(), ' ')
	}
	return fmt.Sprintf("%s-> %t", text, vector.Result)
}
