package htmlout

import (
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/render"
)

// markup is HTML under construction. Only raw and the format of printf add tags.
type markup []byte

func (m *markup) raw(texts ...string) {
	for _, text := range texts {
		*m = append(*m, text...)
	}
}

func (m *markup) number(n uint64) { *m = strconv.AppendUint(*m, n, 10) }

// printf escapes its string arguments.
func (m *markup) printf(format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = appendEscaped(nil, text)
		}
	}
	*m = fmt.Appendf(*m, format, args...)
}

func (m *markup) text(text string) { *m = appendEscaped(*m, text) }

// appendEscaped keeps text text, within an element or double quotes. Each byte that is not UTF-8
// shows as Latin-1, and each control character as its picture, so that no column moves.
func appendEscaped[T string | []byte](dst []byte, text T) []byte {
	done := 0
	for at := 0; at < len(text); at++ {
		b := text[at]
		if b < 0x7f && (b > '<' || b >= ' ' && b != '<' && b != '&' && b != '"') || b == '\t' {
			continue
		}
		if b >= utf8.RuneSelf {
			if _, size := utf8.DecodeRuneInString(string(text[at:min(len(text), at+utf8.UTFMax)])); size > 1 {
				at += size - 1
				continue
			}
		}
		switch dst, done = append(dst, text[done:at]...), at+1; {
		case b == '<':
			dst = append(dst, "&lt;"...)
		case b == '&':
			dst = append(dst, "&amp;"...)
		case b == '"':
			dst = append(dst, "&#34;"...)
		case b < ' ':
			dst = utf8.AppendRune(dst, '␀'+rune(b))
		default:
			dst = utf8.AppendRune(dst, rune(b))
		}
	}
	return append(dst, text[done:]...)
}

// scriptLength is the length that a page's script finds for some text, once that is escaped and parsed.
func scriptLength(text []byte) (units int) {
	for _, r := range string(text) {
		units += utf16.RuneLen(r)
	}
	return units
}

func (m *markup) head(name, root, title, script string) {
	m.raw(signature(name))
	m.printf(`<html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width,initial-scale=1"><title>%s</title>
<link rel=icon href="data:,"><link rel=stylesheet href="%[2]sprofcov.css"><script src="%[2]s%s"></script>
`, title, root, script)
}

func (m *markup) foot(footer string) { m.printf("<footer>%s</footer>\n", footer) }

// figure is a percentage with its bar.
func (m *markup) figure(title string, t cover.Tally, watermarks [2]float64) {
	grade, percent := "high", 100*float64(t.Covered)/float64(max(t.Total, 1))
	if percent < watermarks[0] {
		grade = "low"
	} else if percent < watermarks[1] {
		grade = "medium"
	}
	m.printf(`<div class=%s><dt>%s<dd><b>%s</b> <span>%s</span><progress aria-hidden=true value=%d max=%d></progress></div>`,
		grade, title, render.Percent(t), render.Fraction(t), t.Covered, max(t.Total, 1))
}

func (m *markup) figures(o *Options, totals *cover.Totals, patch cover.Tally) {
	m.raw("<dl class=figures>")
	if patch.Total > 0 {
		m.figure("Changed lines", patch, o.Watermarks)
	}
	for metric, tally := range totals {
		if tally.Total > 0 && !o.Hidden[metric] {
			m.figure(render.Title(cover.Metric(metric)), tally, o.Watermarks)
		}
	}
	m.raw("</dl>")
}
