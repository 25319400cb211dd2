package main

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestIndexInABrowser(t *testing.T) {
	site := awkwardSite(t)
	b := openBrowser(t)

	const files = "#files tbody a"
	b.do(chromedp.Navigate(site + "index.html"))
	b.expect(files, "^main.cpp,#max.h,idle.cpp$")
	b.expect("#map a:not(.folder)", "idle.cpp\\s+0.0%")
	b.click("thead th:nth-child(2) button")
	b.expect(files, "^idle.cpp,#max.h,main.cpp$")
	b.click("thead th:nth-child(2) button")
	b.expect(files, "^main.cpp,#max.h,idle.cpp$")
	// Unlike a keyboard, chromedp types a character even if the page has taken its key.
	const search = "/" + kb.Backspace
	b.do(chromedp.KeyEvent(search + kb.ArrowDown + kb.ArrowLeft))
	b.expect(files, "^#max.h,idle.cpp$")
	b.do(chromedp.KeyEvent(search + "MAX"))
	b.expect("#found", "^1 of 3 files$")
	b.do(chromedp.KeyEvent(kb.Enter))

	b.expect("h1 b", "^#max.h$")
	b.click("h1 a:nth-of-type(2)")
	b.expect(files, "^#max.h,idle.cpp$")
}
