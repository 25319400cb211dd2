package htmlout

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/render"
)

// markup is HTML under construction. Only raw and the format of printf add tags.
type markup []byte

func (m *markup) raw(text string) { *m = append(*m, text...) }

func (m *markup) number(n uint64) { *m = render.AppendNumber(*m, n) }

// printf escapes its string arguments, so that users' text stays text.
func (m *markup) printf(format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText && plainPrefix(text) < len(text) {
			args[i] = appendEscaped(nil, text)
		}
	}
	*m = fmt.Appendf(*m, format, args...)
}

func (m *markup) text(text string) { *m = appendEscaped(*m, text) }

// appendEscaped keeps text text, within an element or double quotes. Each byte that is not UTF-8
// shows as Latin-1, and each control character as its picture, so that no column moves.
func appendEscaped(dst []byte, text string) []byte {
	for {
		plain := plainPrefix(text)
		dst = append(dst, text[:plain]...)
		text = text[plain:]
		if text == "" {
			return dst
		}
		b := text[0]
		_, size := utf8.DecodeRuneInString(text)
		switch {
		case size > 1 || b == '\t':
			dst = append(dst, text[:size]...)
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
		text = text[size:]
	}
}

// plainPrefix returns how much of the start of text needs no escaping.
func plainPrefix(text string) int { return render.PlainPrefix(text, '<', '&', '"') }

// borrowed is a string that must not outlive its bytes.
func borrowed(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// scriptLength is the length that a page's script finds for some text, once that is escaped and parsed.
func scriptLength(text []byte) (units int) {
	if render.PlainPrefix(borrowed(text), 0, 0, 0) == len(text) {
		return len(text)
	}
	for _, r := range string(text) {
		units += utf16.RuneLen(r)
	}
	return units
}

// head starts the page of that name. Root is the way from there to the site's folder.
func (m *markup) head(name, root, title string, scripts ...string) {
	m.raw(signature(name))
	m.raw(`<html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width,initial-scale=1">`)
	m.printf("<title>%s</title>\n", title)
	m.printf(`<link rel=icon href="data:,"><link rel=stylesheet href="%s">`, root+styleSheet)
	for _, script := range scripts {
		m.printf(`<script src="%s"></script>`, root+script)
	}
	m.raw("\n")
}

func (m *markup) foot(footer string) { m.printf("<footer>%s</footer>\n", footer) }

var gradeClasses = [...]string{render.Low: "low", render.Medium: "medium", render.High: "high"}

// figure is a percentage with its bar.
func (m *markup) figure(title string, t cover.Tally, watermarks render.Watermarks) {
	m.printf(`<div class=%s><dt>%s`, gradeClasses[watermarks.Grade(t)], title)
	m.printf(`<dd><b>%s</b> <span>%s/%s</span>`, render.Percent(t), grouped(t.Covered), grouped(t.Total))
	m.bar(t)
	m.raw("</div>")
}

func (m *markup) bar(t cover.Tally) {
	m.printf("<progress aria-hidden=true value=%d max=%d></progress>", t.Covered, max(t.Total, 1))
}

// grouped writes a count with a comma between thousands.
func grouped(count int) string {
	if count < 1000 {
		return strconv.Itoa(count)
	}
	return fmt.Sprintf("%s,%03d", grouped(count/1000), count%1000)
}

// counted is diag.Count with such commas.
func counted(count int, noun string) string {
	return strings.Replace(diag.Count(count, noun), strconv.Itoa(count), grouped(count), 1)
}

// figures has a figure for the patch and for each metric, if they were measured.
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
