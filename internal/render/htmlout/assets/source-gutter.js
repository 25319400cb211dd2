// Adds to each row what a page leaves out to stay small: its link, and the button that opens its details.
/* global make, numberOf, asideOf, plainSides, instantiationsIn */
/* exported fillGutters */

/**
 * Says the most telling thing about the details of a row. It returns nothing if they have only macros.
 * @param {HTMLElement} row
 * @returns {{text: string, title: string, warns?: boolean} | undefined}
 */
function summaryOf(row) {
	const aside = asideOf(row);
	const { total, missed } = instantiationsIn(aside);
	if (missed > 0) {
		return { text: `×${total}`, title: `${missed} of ${total} instantiations missed code`, warns: true };
	}
	const cells = [...aside?.querySelectorAll(":scope > .branches td") ?? []];
	const sides = row.dataset.b ? plainSides(row).map((count) => count !== "0") : cells.map((td) => !td.matches(".w"));
	const taken = sides.filter(Boolean).length;
	if (sides.length > 0) {
		return { text: `${taken}/${sides.length}`, title: "Branch sides taken", warns: taken < sides.length };
	}
	if (total > 0) {
		return { text: `×${total}`, title: "Instantiations" };
	}
	if (aside?.querySelector(".mcdc")) {
		return { text: "MC/DC", title: "Decisions" };
	}
	return aside?.querySelector(".regions") ? { text: "parts", title: "Regions" } : undefined;
}

/** @param {HTMLElement} row */
function fillGutter(row) {
	const summary = summaryOf(row);
	if (summary) {
		const className = summary.warns ? "badge w" : "badge";
		const ariaExpanded = String(Boolean(asideOf(row)?.matches(".open")));
		row.prepend(make("button", { className, ariaExpanded, title: summary.title }, summary.text));
	}
	const link = make("a", { href: `#${row.id}` }, String(numberOf(row)));
	if (row.dataset.exact) {
		link.title = `Ran ${BigInt(row.dataset.exact).toLocaleString("en")} times`;
	}
	row.prepend(link);
}

/** @param {Element} chunk */
function fillChunk(chunk) {
	/** @type {NodeListOf<HTMLElement>} */ (chunk.querySelectorAll("p[id]")).forEach(fillGutter);
	for (const macro of chunk.querySelectorAll(".m")) {
		const title = macro.matches(".w") ? "A part of this macro never ran" : "Show this macro";
		Object.assign(macro, { title, tabIndex: 0, role: "button" });
	}
}

/**
 * The chunks of a long file wait until they are nearly in view.
 * @param {Element} source
 */
function fillGutters(source) {
	if (!source.matches(".long")) {
		fillChunk(source);
		return;
	}
	const observer = new IntersectionObserver((entries) => {
		for (const chunk of new Set(entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target))) {
			observer.unobserve(chunk);
			fillChunk(chunk);
		}
	}, { rootMargin: "100%" });
	[...source.children].forEach((chunk) => observer.observe(chunk));
}
