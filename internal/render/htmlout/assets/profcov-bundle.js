// Shows the pages that a report in one file holds, with the very scripts that they have in a folder.
//
// A page's address is the one that it would have there, and the file's fragment holds it: the page
// coverage/a.c.html#L4 is report.html#coverage/a.c.html!L4. The pages' scripts get a `location` and
// a `history` that translate between the two, and so do their links. So they must use the bare name
// `location`, not window.location, and cannot count on :target.
"use strict";
(() => {
	// An older browser keeps the plain list of files.
	if (!window.DecompressionStream) {
		return;
	}
	document.documentElement.hidden = true;

	/** The pages' addresses start here. Nothing is ever requested from it. */
	const index = new URL("file:///index.html");
	const fileAddress = location.href.split("#")[0];
	const pushState = history.pushState.bind(history);
	const replaceState = history.replaceState.bind(history);

	/** @type {Map<string, Element>} The compressed pages, style sheets and scripts, by path. */
	const parts = new Map();
	/** @type {Map<string, number>} How far each address was scrolled when the reader left it. */
	const scrolled = new Map();
	/** The address of the page that is shown. */
	let shown = index;
	/** @type {URL | null} That of the page that is being inflated to replace it. */
	let awaited = null;

	/** @param {URL} address */
	function inFile(address) {
		const page = address.pathname.slice(1) + address.search.replaceAll("!", "%21");
		return `${fileAddress}#${page}${address.hash.replace("#", "!")}`;
	}

	/** Returns the address that the file's fragment stands for. One that names no page is the index's own. */
	function wanted() {
		const named = /^#((?:index\.html|coverage\/)[^!]*)(?:!(.*))?$/.exec(location.hash);
		return new URL(named ? `${named[1]}#${named[2] ?? ""}` : location.hash, index);
	}

	/** @param {URL} address */
	const isShown = (address) => address.pathname === shown.pathname && address.search === shown.search;

	/** @param {URL} address */
	async function inflate(address) {
		const text = window.atob(parts.get(address.pathname)?.textContent ?? "");
		const bytes = new Uint8Array(text.length);
		for (let i = 0; i < text.length; i++) {
			bytes[i] = text.charCodeAt(i);
		}
		return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
	}

	/**
	 * Returns a page with its style sheets within it, and its scripts apart. A user's text has no "<" left to match.
	 * @param {URL} address
	 */
	async function assemble(address) {
		let markup = await inflate(address), script = "";
		for (const [tag, name] of markup.matchAll(/<link rel=stylesheet href="(.*?)">/g)) {
			const styles = await inflate(new URL(name, address));
			markup = markup.replace(tag, () => `<style>${styles}</style>`);
		}
		for (const [tag, name] of markup.matchAll(/<script src="(.*?)".*?<\/script>/g)) {
			script += `${await inflate(new URL(name, address))};\n`;
			markup = markup.replace(tag, "");
		}
		return { markup, script };
	}

	/** @param {URL} address */
	function explainAbsence(address) {
		// The index is the last part, so a file that was cut short lacks it.
		const isDamaged = parts.has(address.pathname) || !parts.has(index.pathname);
		const markup = `<!DOCTYPE html><meta name=color-scheme content="light dark"><link rel=icon href="data:,">
			<title>No page</title><p style="font: 16px system-ui; margin: 24px">
			${isDamaged ? "This report is damaged; download it again." : "This report has no such page."}
			<a href="/index.html">See all files</a>`;
		return { markup, script: "" };
	}

	/**
	 * Replaces the document with a page.
	 * @param {URL} address
	 * @param {number} [top] Where to scroll to, if not to what the address names.
	 */
	async function load(address, top) {
		awaited = address;
		const page = await assemble(address).catch(() => explainAbsence(address));
		if (awaited !== address) {
			return;
		}
		awaited = null;
		shown = address;
		// Opening removes all listeners, those of the last page and ours. The page's state must outlast it.
		const { state } = history;
		document.open();
		replaceState(state, "", location.href);
		listen();
		document.write(page.markup);
		window.scrollTo(0, 0);
		// The page's scripts share a scope of their own, so that the next page can declare their names anew.
		const script = Object.assign(document.createElement("script"), { pageLocation });
		script.text = `((location) => {"use strict";\n${page.script}})(document.currentScript.pageLocation);`;
		document.head.append(script);
		document.addEventListener("DOMContentLoaded", () => scrollToPlace(top));
		document.close();
	}

	/**
	 * Scrolls to where the reader was or, if that is not known, to what the address names.
	 * @param {number} [top]
	 */
	function scrollToPlace(top) {
		if (top === undefined) {
			document.getElementById(shown.hash.slice(1))?.scrollIntoView();
		} else {
			window.scrollTo(0, top);
		}
	}

	/**
	 * Does what a link does.
	 * @param {URL} address
	 */
	function go(address) {
		const write = inFile(address) === inFile(shown) ? replaceState : pushState;
		scrolled.set(inFile(shown), window.scrollY);
		write(null, "", inFile(address));
		if (isShown(address)) {
			shown = address;
			scrollToPlace();
			window.setTimeout(() => window.dispatchEvent(new HashChangeEvent("hashchange")));
		} else {
			load(address);
		}
	}

	/**
	 * Follows Back, Forward or a typed address. A page hears only of its own fragments.
	 * @param {Event} event
	 */
	function follow(event) {
		const address = wanted();
		if (isShown(address)) {
			const hasMoved = address.hash !== shown.hash;
			awaited = null;
			shown = address;
			if (hasMoved) {
				scrollToPlace(scrolled.get(inFile(address)));
			}
			return;
		}
		event.stopImmediatePropagation();
		if (address.href !== awaited?.href) {
			scrolled.set(inFile(shown), window.scrollY);
			load(address, scrolled.get(inFile(address)));
		}
	}

	/**
	 * Follows a plain click on a link. For any other use, such as a new tab or a copy, lends it a real address.
	 * @param {MouseEvent} event
	 */
	function useLink(event) {
		const link = event.target instanceof Element ? event.target.closest("a[href]") : null;
		const href = link?.getAttribute("href") ?? "";
		if (!link || event.defaultPrevented || /^\w+:/.test(href)) {
			return;
		}
		if (event.type === "click" && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
			event.preventDefault();
			go(new URL(href, shown));
			return;
		}
		link.setAttribute("href", inFile(new URL(href, shown)));
		window.setTimeout(() => link.setAttribute("href", href));
	}

	function listen() {
		window.addEventListener("popstate", follow);
		window.addEventListener("hashchange", follow);
		for (const type of /** @type {const} */ (["click", "auxclick", "contextmenu", "dragstart"])) {
			window.addEventListener(type, useLink);
		}
	}

	/** The pages only read it. They move by links and through the history. */
	const pageLocation = {
		get href() { return shown.href; },
		get hash() { return shown.hash; },
		get search() { return shown.search; },
	};

	/**
	 * Returns a method of history for the pages. One that is being left can no longer change the address.
	 * @param {History["pushState"]} write
	 * @returns {History["pushState"]}
	 */
	const forPages = (write) => (state, _, link) => {
		if (!awaited) {
			shown = new URL(link ?? shown, shown);
			write(state, "", inFile(shown));
		}
	};
	history.pushState = forPages(pushState);
	history.replaceState = forPages(replaceState);

	document.addEventListener("DOMContentLoaded", () => {
		for (const part of document.querySelectorAll("script[data-name]")) {
			parts.set(`/${part.getAttribute("data-name")}`, part);
		}
		load(wanted());
	});
})();
