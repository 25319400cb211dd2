// The page of a source file: its keys, the marks beside the scroll bar, and the views that open on demand.
/* global demangled, shortened */
(() => {
	"use strict";
	document.documentElement.classList.add("js");

	/**
	 * See excerpts.go.
	 * @typedef {[number, number, number, (number|string)[], number[], (number|string)[], number[]]} Excerpt
	 */

	/** @param {string} id */
	const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

	/**
	 * @param {string} tag
	 * @param {string} className
	 * @param {...(Node|string)} children
	 */
	function make(tag, className, ...children) {
		const element = Object.assign(document.createElement(tag), { className });
		element.append(...children);
		return element;
	}

	/**
	 * @template T
	 * @param {T[]} items
	 * @param {number} size
	 */
	const tuples = (items, size) => Array.from({ length: items.length / size }, (_, i) => items.slice(i * size, (i + 1) * size));

	/** @type {Excerpt[] | undefined} */
	let excerpts;

	/** @param {number} index */
	function excerptAt(index) {
		excerpts = excerpts || JSON.parse(String(byId("excerpts").textContent));
		return /** @type {Excerpt[]} */ (excerpts)[index];
	}

	const macroTexts = () => /** @type {HTMLTemplateElement} */ (byId("texts")).content;

	/**
	 * @param {number} file
	 * @param {number} line
	 */
	function codeOf(file, line) {
		const row = file < 0 ? byId(`L${line}`) : macroTexts().getElementById(`F${file}L${line}`);
		return row && row.lastElementChild || make("code", "");
	}

	/**
	 * @param {number} file
	 * @param {(number|string)[]} stretch
	 */
	const textOf = (file, [line, from, to]) => String(codeOf(file, +line).textContent).slice(+from, +to);

	/**
	 * Copies a line with its colours, and marks some stretches of it as uncovered in place of those that were.
	 * @param {Element} code
	 * @param {number[][]} stretches
	 */
	function remarked(code, stretches) {
		const copy = make("code", "");
		let start = 0;
		for (const node of code.childNodes) {
			const text = String(node.textContent), end = start + text.length;
			const colour = node instanceof Element ? node.className[0] : "";
			const cuts = [start, ...stretches.flatMap(([, from, to]) => [from, to]).filter((at) => start < at && at < end), end];
			for (let i = 1; i < cuts.length; i++) {
				const isUncovered = stretches.some(([, from, to]) => from <= cuts[i - 1] && cuts[i] <= to);
				copy.append(make("i", colour + (isUncovered ? " x" : ""), text.slice(cuts[i - 1] - start, cuts[i] - start)));
			}
			start = end;
		}
		return copy;
	}

	/**
	 * @param {number} file
	 * @param {(number|string)[][]} sides
	 */
	function branchTable(file, sides) {
		const table = make("table", "branches");
		let last = "";
		for (const side of sides) {
			if (String(side.slice(0, 3)) !== last) {
				last = String(side.slice(0, 3));
				table.append(make("tr", "", make("th", "", make("code", "", textOf(file, side)))));
			}
			const name = side[3] ? "false" : "true";
			table.lastElementChild?.append(side[4] === "0" ? make("td", "w", `never ${name}`) : make("td", "", `${name} ${side[4]}`));
		}
		return table;
	}

	/** @param {number} index */
	function excerptView(index) {
		const [file, first, last, counts, uncovered, sides, uses] = excerptAt(index);
		const countOf = new Map(tuples(counts, 2).map(([line, count]) => [line, String(count)]));
		const stretches = tuples(uncovered, 3), view = make("div", "excerpt");
		for (let line = first; line <= last; line++) {
			const count = countOf.get(line), own = count ? stretches.filter(([at]) => at === line) : [];
			const state = !count ? "" : count === "0" ? "z" : own.length ? "y" : "h";
			view.append(make("p", state, make("a", "", String(line)), make("b", "", count || ""), remarked(codeOf(file, line), own)));
		}
		view.append(branchTable(file, tuples(sides, 5)), ...macroViews(file, uses));
		return view;
	}

	/**
	 * @param {number} file
	 * @param {number[]} uses
	 */
	function macroViews(file, uses) {
		return tuples(uses, 4).map((use) => {
			const index = use[3];
			const where = index < 0 ? ", whose source is missing" : ` from ${macroTexts().getElementById(`F${excerptAt(index)[0]}`)?.textContent}`;
			const view = make("details", "", make("summary", "", "macro ", make("code", "", textOf(file, use)), where));
			view.addEventListener("toggle", () => index >= 0 && view.append(excerptView(index)), { once: true });
			return view;
		});
	}

	/**
	 * @param {Element} row
	 * @param {boolean} [open]
	 */
	function toggleDetails(row, open) {
		const aside = /** @type {HTMLElement} */ (row.nextElementSibling);
		row.querySelector("button")?.setAttribute("aria-expanded", String(aside.classList.toggle("open", open)));
		for (const template of aside.querySelectorAll("template")) {
			template.content.querySelectorAll("[data-excerpt]").forEach((item) => item.setAttribute("tabindex", "0"));
			template.content.querySelectorAll("li > b").forEach(({ nextSibling: name }) => name?.replaceWith(demangled(String(name.textContent))));
			template.replaceWith(template.content);
		}
		if (aside.dataset.macros) {
			const views = macroViews(-1, JSON.parse(aside.dataset.macros));
			delete aside.dataset.macros;
			aside.append(...views);
			views[0].toggleAttribute("open", open === undefined);
		}
	}

	/** @param {HTMLElement} item */
	function toggleInstantiation(item) {
		const shown = item.querySelector(".excerpt");
		item.setAttribute("aria-expanded", String(!shown));
		if (shown) {
			shown.remove();
		} else {
			item.append(excerptView(Number(item.dataset.excerpt)));
		}
	}

	/** @param {Event} event */
	function activate(event) {
		const target = /** @type {HTMLElement} */ (event.target);
		const row = target.closest("p[id]"), item = /** @type {HTMLElement | null} */ (target.closest("[data-excerpt]"));
		if (row && target.matches("a")) {
			goTo(row, false);
		} else if (row && target.matches("button, i.m")) {
			toggleDetails(row);
		} else if (item && !target.closest(".excerpt")) {
			toggleInstantiation(item);
		}
	}

	/** @param {Element} row */
	const numberOf = (row) => Number(row.id.slice(1));

	/** @param {string} id */
	const isPressed = (id) => byId(id)?.getAttribute("aria-pressed") === "true";

	/** @type {Element | null} */
	let current = null;

	/**
	 * @param {Element} row
	 * @param {boolean} scrolls
	 */
	function goTo(row, scrolls) {
		const { scrollX, scrollY } = window;
		location.replace(`#${row.id}`);
		window.scrollTo(scrollX, scrollY);
		if (scrolls) {
			row.scrollIntoView({ block: "center" });
		}
		current = row;
	}

	// A run of lines that never ran is one stop.
	function stops() {
		const rows = [...document.querySelectorAll("p[id]:is(.h, .y, .z)")], onlyChanged = isPressed("changed");
		/** @param {Element | undefined} row */
		const isWanted = (row) => row && !row.matches(".h") && (!onlyChanged || row.matches(".g"));
		return rows.filter((row, i) => isWanted(row) && !(row.matches(".z") && isWanted(rows[i - 1]) && rows[i - 1].matches(".z")));
	}

	/** @param {number} direction */
	function step(direction) {
		const all = stops(), top = current ? current.getBoundingClientRect().top : -1;
		let from = current ? numberOf(current) : 0;
		if (window.scrollY > 0 && (top < 0 || top > window.innerHeight)) {
			const seen = document.elementFromPoint(window.innerWidth * 0.6, window.innerHeight / 2)?.closest("p[id]");
			from = seen ? numberOf(seen) : from;
		}
		const ordered = direction > 0 ? all : [...all].reverse();
		const row = ordered.find((stop) => (numberOf(stop) - from) * direction > 0) || ordered[0];
		byId("position").textContent = row ? `${all.indexOf(row) + 1} of ${all.length}` : "Nothing is uncovered";
		if (row) {
			goTo(row, true);
		}
	}

	/** @param {HTMLElement} source */
	function addMarks(source) {
		const canvas = Object.assign(document.createElement("canvas"), { id: "marks" });
		const rows = /** @type {HTMLElement[]} */ ([...source.querySelectorAll("p[id]")]);
		const header = /** @type {HTMLElement} */ (document.querySelector("header"));
		const isShort = !source.matches(".long");
		/** @type {number[]} Where each line is on the canvas. */
		let tops = [];
		const draw = () => {
			document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`);
			Object.assign(canvas, { width: 12, height: canvas.clientHeight });
			const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
			// The rows of a long file are not all laid out. If all are in view, each mark stands beside its line.
			const scale = Math.min(1, canvas.height / source.offsetHeight), height = isShort ? 20 * scale : canvas.height / rows.length;
			tops = rows.map((row, i) => isShort ? (row.offsetTop - source.offsetTop) * scale : i * height);
			/** @type {[string, string, number, number][]} */
			const kinds = [["g", "--changed", 0, 3], ["y", "--medium", 7, 4], ["z", "--low", 3, 9]];
			for (const [kind, colour, left, width] of kinds) {
				pen.fillStyle = getComputedStyle(source).getPropertyValue(colour);
				source.querySelectorAll(`p[id].${kind}`).forEach((row) => pen.fillRect(left, tops[numberOf(row) - 1], width, Math.max(2, height)));
			}
		};
		canvas.addEventListener("click", (event) => goTo(rows[Math.max(0, tops.filter((top) => top <= event.offsetY).length - 1)], true));
		document.body.append(canvas);
		window.addEventListener("resize", draw);
		if (isShort) {
			new ResizeObserver(draw).observe(source);
		}
		window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
		draw();
	}

	/**
	 * @param {string} id
	 * @param {(pressed: boolean) => void} apply
	 */
	function addSwitch(id, apply) {
		byId(id)?.addEventListener("click", () => {
			byId(id).setAttribute("aria-pressed", String(!isPressed(id)));
			apply(isPressed(id));
		});
	}

	document.addEventListener("DOMContentLoaded", () => {
		document.querySelectorAll(".functions span").forEach((name) => {
			const title = demangled(String(name.textContent));
			Object.assign(name, { title, textContent: shortened(title) });
		});
		const source = document.querySelector("main");
		if (!source) {
			return;
		}
		const followLink = () => { current = source.querySelector(":target") || document.getElementById(location.hash.slice(1)); };
		followLink();
		window.addEventListener("hashchange", followLink);
		source.addEventListener("click", activate);
		source.addEventListener("keydown", (event) => event.key === "Enter" && event.target instanceof HTMLLIElement && activate(event));
		source.querySelectorAll("aside.open").forEach((aside) => toggleDetails(/** @type {Element} */ (aside.previousElementSibling), true));
		byId("next").addEventListener("click", () => step(1));
		byId("previous").addEventListener("click", () => step(-1));
		addSwitch("functions", (pressed) => document.body.classList.toggle("no-functions", !pressed));
		addSwitch("changed", (pressed) => pressed && step(1));
		addSwitch("details", (pressed) => source.querySelectorAll("p[id] + aside").forEach((aside) => {
			if (!pressed || aside.firstElementChild instanceof HTMLTableElement) {
				toggleDetails(/** @type {Element} */ (aside.previousElementSibling), pressed);
			}
		}));
		const buttons = new Map([["n", "next"], ["p", "previous"], ["b", "details"], ["f", "functions"], ["c", "changed"]]);
		document.addEventListener("keydown", (event) => {
			if (!event.ctrlKey && !event.metaKey && !event.altKey) {
				document.getElementById(buttons.get(event.key) || "")?.click();
			}
		});
		addMarks(source);
	});
})();
