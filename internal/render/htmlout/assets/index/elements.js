// Small pieces of markup and of text, which all parts of the index use.
/* exported byId, make, keyed, grouped, counted, percent, missed, gradeOf, bar, pathLabel */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {object} properties
 * @param {...(Node|string)} children
 */
function make(tag, properties, ...children) {
	const element = Object.assign(document.createElement(tag), properties);
	element.append(...children);
	return element;
}

/**
 * Names a control, so that it gets the focus back when it is drawn anew.
 * @param {string} key
 * @param {HTMLElement} control
 */
function keyed(key, control) {
	control.dataset.key = key;
	return control;
}

/** @param {number} count */
const grouped = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Tally} tally It rounds down, so that only full coverage reads as 100%. */
const percent = ([covered, total]) => `${(Math.floor(covered * 1000 / total) / 10).toFixed(1)}%`;

/** @param {Tally} tally */
const missed = ([covered, total]) => total - covered;

/**
 * Returns the class that colours a tally, in the map and the table alike.
 * @param {Tally} tally
 * @param {Data} data
 */
function gradeOf([covered, total], { watermarks }) {
	return ["low", "medium", "high"][watermarks.filter((least) => covered * 100 >= least * total).length];
}

/** @param {Tally} tally */
const bar = ([covered, total]) => make("progress", { max: total, value: covered, ariaHidden: "true" });

/** @param {string} path Its folders are faint, and a line breaks after one of them. */
function pathLabel(path) {
	const parts = path.split(/(?<=\/)/);
	const folders = parts.slice(0, -1).flatMap((part) => [part, make("wbr", {})]);
	return [make("span", { className: "path" }, ...folders), parts.at(-1) ?? ""];
}
