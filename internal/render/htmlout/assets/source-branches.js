// The tables of branches that a page stores as numbers. They look like those that branches.go writes.
/* global make, tuples, codeText */
/* exported branchRow, plainBranchTable, plainSides */

/**
 * @param {string} condition
 * @param {[string, string][]} sides Each has a name and a count.
 */
function branchRow(condition, sides) {
	const cells = sides.map(([name, count]) => {
		return count === "0" ? make("td", { className: "w" }, `never ${name}`) : make("td", {}, `${name} ${count}`);
	});
	return make("tr", {}, make("th", {}, make("code", {}, condition)), ...cells);
}

/**
 * The counts stay text, since they can be too large for a number.
 * @param {HTMLElement} row
 */
const plainBranches = (row) => tuples(row.dataset.b?.split(",") ?? [], 4);

/** @param {HTMLElement} row */
const plainSides = (row) => plainBranches(row).flatMap(([, , whenTrue, whenFalse]) => [whenTrue, whenFalse]);

/** @param {HTMLElement} row */
function plainBranchTable(row) {
	const text = codeText(row);
	const rows = plainBranches(row).map(([from, to, whenTrue, whenFalse]) => {
		return branchRow(text.slice(Number(from), Number(to)), [["true", whenTrue], ["false", whenFalse]]);
	});
	return make("table", { className: "branches" }, ...rows);
}
