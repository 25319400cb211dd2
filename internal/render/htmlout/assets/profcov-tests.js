// The tests of each line of a source page, and one test's coverage alone. See tests.go for the data.
/* global make, rowsWithCode, openDialog, linkedTest, linkTest, showPosition */
document.addEventListener("DOMContentLoaded", () => {
	"use strict";

	/** A longer list is cut short, and the search finds the rest. */
	const mostListed = 200;

	/** @type {string[]} */
	const names = Reflect.get(window, "profcovTestNames");

	/** @type {{lines: number[], sets: (number[] | string)[]}} */
	const data = JSON.parse(String(document.getElementById("line-tests")?.textContent));

	/** @type {Map<string, number>} The index of each row's set, by the row's id. */
	const setOfRow = new Map();
	for (let i = 0; i < data.lines.length; i += 2) {
		setOfRow.set(`L${data.lines[i]}`, data.lines[i + 1]);
	}

	/** @param {string} base64 */
	function bitsOf(base64) {
		const bitmap = window.atob(base64), indexes = [];
		for (let i = 0; i < 8 * bitmap.length; i++) {
			if (bitmap.charCodeAt(i >> 3) >> (i & 7) & 1) {
				indexes.push(i);
			}
		}
		return indexes;
	}

	const sets = data.sets.map((set) => typeof set === "string" ? bitsOf(set) : set);

	/** @param {number} count */
	const counted = (count) => `${count} test${count === 1 ? "" : "s"}`;

	/** The rows that have code, with what the sum says of each. */
	const rows = rowsWithCode().map((row) => ({ row, isPartial: row.matches(".y"), neverRan: row.matches(".z") }));

	const banner = make("p", { id: "test-alone", hidden: true });

	/** @param {number} test An index into the names, or -1 for the sum. */
	function showAlone(test) {
		const hasTest = sets.map((set) => set.includes(test));
		let covered = 0;
		for (const { row, isPartial, neverRan } of rows) {
			const ran = test < 0 ? !neverRan : Boolean(hasTest[setOfRow.get(row.id) ?? -1]);
			row.classList.toggle("y", test < 0 && isPartial);
			row.classList.toggle("z", !ran);
			covered += ran ? 1 : 0;
		}
		document.body.classList.toggle("one-test", test >= 0);
		banner.hidden = test < 0;
		banner.replaceChildren(
			make("span", {}, make("b", {}, names[test] ?? ""), ` alone ran ${covered} of ${rows.length} lines.`),
			make("button", { onclick: () => choose(-1) }, "Show all tests"));
		showPosition();
		// This redraws the marks beside the scroll bar.
		window.dispatchEvent(new window.Event("resize"));
	}

	/**
	 * Keeps the choice in the address, so that it can be passed on.
	 * @param {number} test
	 */
	function choose(test) {
		linkTest(names[test]);
		showAlone(test);
	}

	/**
	 * @param {string} title
	 * @param {number[]} tests
	 */
	function openList(title, tests) {
		const search = make("input", { type: "search", placeholder: "Find a test", ariaLabel: "Find a test" });
		const list = make("ul", {}), note = make("p", {});
		const dialog = openDialog("test-list", make("h2", {}, title), search, list, note);
		/** @param {number} test */
		const item = (test) => make("li", {}, make("button", { onclick: () => { dialog.close(); choose(test); } }, names[test]));
		const fill = () => {
			const wanted = search.value.toLowerCase();
			const found = tests.filter((test) => names[test].toLowerCase().includes(wanted));
			list.replaceChildren(...found.slice(0, mostListed).map(item));
			const cut = found.length > mostListed ? `These are the first ${mostListed} of ${found.length}. ` : "";
			note.textContent = `${cut}Choose a test to see its coverage alone.`;
		};
		search.addEventListener("input", fill);
		fill();
	}

	/** A label shows where the tests change, and elsewhere under the pointer. */
	function addLabels() {
		let above;
		for (const { row } of rows) {
			const set = setOfRow.get(row.id);
			if (set !== undefined) {
				const isRepeated = set === above;
				const className = isRepeated ? "tests repeated" : "tests";
				row.prepend(make("button", { className, tabIndex: isRepeated ? -1 : 0 }, counted(sets[set].length)));
			}
			above = set;
		}
	}

	/** @param {Event} event */
	function activate(event) {
		const row = event.target instanceof Element && event.target.closest(".tests")?.parentElement;
		if (row) {
			const tests = sets[Number(setOfRow.get(row.id))];
			openList(`Line ${row.id.slice(1)}: ${counted(tests.length)}`, tests);
		}
	}

	function listTestsOfFile() {
		const ranFile = new Uint8Array(names.length);
		sets.forEach((set) => set.forEach((test) => { ranFile[test] = 1; }));
		const tests = [...names.keys()].filter((test) => ranFile[test]);
		openList(`This file: ${counted(tests.length)}`, tests);
	}

	addLabels();
	document.querySelector("main")?.addEventListener("click", activate);
	const listButton = make("button", { id: "tests", title: "List the tests of this file", onclick: listTestsOfFile }, "Tests");
	document.querySelector("#help")?.before(listButton);
	document.querySelector("header")?.append(banner);
	const linked = names.indexOf(linkedTest() ?? "");
	if (linked >= 0) {
		showAlone(linked);
	}
});
