package htmlout

import (
	"bytes"
	"context"
	"encoding/base64"

	"github.com/klauspost/compress/zlib"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/render"
)

const (
	// bundleSignature starts the file. Package input knows an earlier output by it.
	bundleSignature = "<!DOCTYPE html><!-- profcov, all pages -->\n"
	bundleScript    = "profcov-bundle.js"
	bundleStyle     = "bundle.css"
)

// bundle is the store of a site in one file. Each file of the site is an element there, compressed by itself, so
// that the script inflates only the page that is asked for. Where no script runs, the file shows a plain summary.
type bundle struct {
	// Output keeps a failure, and reports it again at each later write.
	*fileio.Output
	options *Options
	// packers is indexed by render.File's Worker.
	packers []packer
}

// NewBundle is NewSite for one file, which needs no other. The site ends the output.
func NewBundle(ctx context.Context, out *fileio.Output, sources []string, options *Options, code *Code) *Site {
	var m markup
	m.raw(bundleSignature)
	m.raw(`<html lang=en><meta charset=utf-8><meta name=viewport content="width=device-width,initial-scale=1">`)
	m.printf(`<title>%s</title><link rel=icon href="data:,">`+"\n", options.windowTitle(""))
	m.raw("<style>\n" + string(asset(bundleStyle)) + "</style>\n")
	m.raw("<script>\n" + string(asset(bundleScript)) + "</script>\n")
	_, _ = out.Write(m)
	site := newSite(ctx, sources, options, code)
	site.store = &bundle{Output: out, options: options, packers: make([]packer, par.Workers(ctx))}
	return site
}

// packer compresses on one goroutine. It is kept, since a compressor's tables cost more than a small page.
type packer struct {
	compressor *zlib.Writer
	packed     bytes.Buffer
}

// pack returns what produce writes, compressed. That is valid until the next call.
func (p *packer) pack(produce func(write func([]byte))) []byte {
	if p.compressor == nil {
		p.compressor = zlib.NewWriter(nil)
	}
	p.packed.Reset()
	p.compressor.Reset(&p.packed)
	// Writing to memory cannot fail.
	produce(func(data []byte) { _, _ = p.compressor.Write(data) })
	_ = p.compressor.Close()
	return p.packed.Bytes()
}

// appendPage appends base64, in which nothing that a source says can end the element.
func (b *bundle) appendPage(dst []byte, worker int, name string, produce func(write func([]byte))) []byte {
	m := markup(dst)
	m.printf(`<script type=text/plain data-name="%s">`, href(name))
	m = base64.StdEncoding.AppendEncode(m, b.packers[worker].pack(produce))
	m.raw("</script>\n")
	return m
}

func (b *bundle) WriteFile(fragment []byte) error {
	_, err := b.Write(fragment)
	return err
}

func (b *bundle) add(name string, data []byte) {
	_ = b.WriteFile(b.appendPage(nil, 0, name, func(write func([]byte)) { write(data) }))
}

// Check has no page to look at. Whether the one file may be replaced is decided as for any other output.
func (b *bundle) Check() error { return nil }

// finish adds the plain summary. That is no <noscript>, which stays hidden where a server's policy blocks scripts.
func (b *bundle) finish(summary *render.Summary) error {
	var m markup
	m.printf("<h1>%s</h1>", b.options.Title)
	m.identity(b.options)
	m.raw("\n<p>The sources and their counts need scripts, which do not run here. " +
		"Download this file, and open it in a recent browser.</p>\n")
	m.plainProblems(summary.Problems)
	m.plainTable(summary)
	m.foot(b.options.Footer)
	return b.WriteFile(m)
}

// plainProblems says what a reader must know to trust the figures, and which thresholds they miss.
func (m *markup) plainProblems(problems diag.List) {
	for _, problem := range problems {
		switch problem.Severity {
		case diag.Warning:
			m.printf("<p><strong>Warning:</strong> %s</p>\n", problem.Error())
		case diag.Error:
			m.printf("<p><strong>Failed:</strong> %s</p>\n", problem.Error())
		}
	}
}

// plainTable has the totals, and then each file. It must be legible without styles, which a policy may block too.
func (m *markup) plainTable(summary *render.Summary) {
	var metrics []cover.Metric
	m.raw("<table><tr><th>File")
	if summary.Patch != nil {
		m.raw("<th>Changed lines")
	}
	for metric := range cover.Metrics {
		if summary.Totals[metric].Total > 0 {
			metrics = append(metrics, metric)
			m.printf("<th>%s", render.Title(metric))
		}
	}
	cell := func(t cover.Tally) {
		m.raw("<td>")
		if t.Total > 0 {
			m.printf("<b>%s</b> %s", render.Percent(t), render.Fraction(t))
		}
	}
	row := func(name string, sums *cover.Totals, patch *cover.Tally) {
		m.printf("\n<tr><td>%s", name)
		if summary.Patch != nil {
			cell(*patch)
		}
		for _, metric := range metrics {
			cell(sums[metric])
		}
	}
	row("Total", &summary.Totals, summary.Patch)
	for i := range summary.Files {
		file := &summary.Files[i]
		row(file.Relative, &file.Sums, &file.Patch)
	}
	m.raw("</table>\n")
}
