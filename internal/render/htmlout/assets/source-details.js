// What opens below a row: its branches, decisions, instantiations and macros.
/* global make, tuples, numbersIn, offsetIn, plainBranchTable, macroViews, ownFile, showInstantiations */
/* exported asideOf, toggleDetails, toggleMacro, showAllBranches */

/** @param {Element} row */
const asideOf = (row) => row.nextElementSibling?.matches("aside") ? row.nextElementSibling : null;

/** @param {Element} row */
const isOpen = (row) => Boolean(asideOf(row)?.matches(".open"));

/** @type {WeakSet<Element>} The rows whose details have all that was stored as numbers. */
const completed = new WeakSet();

/** @param {HTMLElement} row */
function completeAside(row) {
	if (!asideOf(row)) {
		row.after(make("aside", {}));
	}
	const aside = /** @type {Element} */ (asideOf(row));
	if (!completed.has(row)) {
		completed.add(row);
		if (row.dataset.b) {
			aside.prepend(plainBranchTable(row));
		}
		aside.querySelectorAll("template").forEach(showInstantiations);
		aside.append(...macroViews(ownFile, numbersIn(row.dataset.m)));
	}
	return aside;
}

/**
 * @param {HTMLElement} row
 * @param {boolean} [open]
 */
function toggleDetails(row, open = !isOpen(row)) {
	completeAside(row).classList.toggle("open", open);
	row.querySelector(".badge")?.setAttribute("aria-expanded", String(open));
}

/**
 * Shows one of a row's macros alone, or closes the details if it is shown.
 * @param {HTMLElement} row
 * @param {Element} name The macro's name in the code.
 */
function toggleMacro(row, name) {
	const at = offsetIn(row, name, 0);
	const clicked = tuples(numbersIn(row.dataset.m), 5).findIndex(([, from, to]) => from <= at && at < to);
	const views = completeAside(row).querySelectorAll(":scope > details");
	const wasShown = isOpen(row) && views[clicked]?.hasAttribute("open");
	views.forEach((view, i) => view.toggleAttribute("open", i === clicked && !wasShown));
	toggleDetails(row, !wasShown);
}

/** @type {HTMLElement[]} */
let openedTogether = [];

/**
 * Opens all branches and decisions, or closes again those that were closed before.
 * @param {boolean} shows
 */
function showAllBranches(shows) {
	if (shows) {
		const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("p[id]")]);
		const hasTable = (/** @type {HTMLElement} */ row) => row.dataset.b || asideOf(row)?.matches(":has(> table)");
		openedTogether = rows.filter((row) => hasTable(row) && !isOpen(row));
	}
	openedTogether.forEach((row) => toggleDetails(row, shows));
}
