// The current row, and going from one piece of uncovered code to the next.
/* global byId, numberOf, rowsWithCode, asideOf, toggleDetails, instantiationsIn, linkRow, linkedRowId */
/* exported goTo, followLinkedRow, stops, showPosition, step */

/** @returns {HTMLElement | null} */
const currentRow = () => document.querySelector("p.current");

/** @param {Element | null} row */
function makeCurrent(row) {
	currentRow()?.classList.remove("current");
	row?.classList.add("current");
	showPosition();
}

function followLinkedRow() {
	makeCurrent(/^L\d+$/.test(linkedRowId()) ? byId(linkedRowId()) : null);
}

/**
 * @param {Element} row
 * @param {boolean} scrolls
 */
function goTo(row, scrolls) {
	linkRow(row.id);
	makeCurrent(row);
	if (scrolls) {
		row.scrollIntoView({ block: "center" });
	}
}

/** @param {Element} row */
function hasMissedInstantiation(row) {
	const aside = asideOf(row);
	return aside !== null && !document.body.matches(".one-test") && instantiationsIn(aside).missed > 0;
}

/**
 * A run of lines that never ran is one stop. Those among the changed lines must be the ones that stops.go finds.
 * @param {boolean} onlyChanged
 */
function stops(onlyChanged) {
	const rows = rowsWithCode();
	const neverRan = onlyChanged ? ".g.z" : ".z";
	return rows.filter((row, i) => {
		if (row.matches(neverRan)) {
			return !rows[i - 1]?.matches(neverRan);
		}
		return onlyChanged ? row.matches(".g.y") : row.matches(".y") || hasMissedInstantiation(row);
	});
}

const chosenStops = () => stops(byId("changed")?.ariaPressed === "true");

function showPosition() {
	const all = chosenStops();
	const place = all.findIndex((row) => row.matches(".current")) + 1;
	const total = all.length === 0 ? "No stops" : `${all.length} stop${all.length === 1 ? "" : "s"}`;
	byId("position").textContent = place > 0 ? `${place} of ${all.length}` : total;
}

/** Returns the number of the current row or, if the reader has scrolled away from it, of one in view. */
function lineInView() {
	const current = currentRow();
	const top = current ? current.getBoundingClientRect().top : -1;
	const hasLeft = window.scrollY > 0 && (top < 0 || top > window.innerHeight);
	const middle = hasLeft ? document.elementFromPoint(window.innerWidth * 0.6, window.innerHeight / 2) : null;
	const row = middle?.closest("p[id]") ?? middle?.closest("aside")?.previousElementSibling ?? current;
	return row ? numberOf(row) : 0;
}

/** @param {1 | -1} direction */
function step(direction) {
	const from = lineInView();
	const ordered = direction > 0 ? chosenStops() : chosenStops().reverse();
	const row = ordered.find((stop) => (numberOf(stop) - from) * direction > 0) ?? ordered[0];
	if (!(row instanceof HTMLElement)) {
		return;
	}
	if (hasMissedInstantiation(row)) {
		toggleDetails(row, true);
	}
	goTo(row, true);
}
