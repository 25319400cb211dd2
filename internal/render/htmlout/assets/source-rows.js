// The rows of a source page, and small tools for the other parts of its script. A row is a <p> with the text of one
// line; see lines.go. The parts share one scope, since scripts.go joins them.
/* exported byId, make, tuples, numbersIn, numberOf, gutterParts, codeNodes, codeText, offsetIn, rowsWithCode */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node|string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
	const element = Object.assign(document.createElement(tag), properties);
	element.append(...children);
	return element;
}

/**
 * Cuts a list into lists of one size.
 * @template T
 * @param {T[]} items
 * @param {number} size
 */
function tuples(items, size) {
	return Array.from({ length: items.length / size }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** @param {string | undefined} list Numbers with commas between them. */
const numbersIn = (list) => list ? list.split(",").map(Number) : [];

/** @param {Element} row */
const numberOf = (row) => Number(row.id.slice(1));

const rowsWithCode = () => [...document.querySelectorAll("p[id]:is([data-n], .y, .z)")];

/** What the scripts add to a row, and is no code. */
const gutterParts = "a, button";

/** @param {Node} row */
function codeNodes(row) {
	return [...row.childNodes].filter((node) => !(node instanceof Element && node.matches(gutterParts)));
}

/** @param {Node} row */
const codeText = (row) => codeNodes(row).map((node) => node.textContent).join("");

/**
 * Returns how much of a row's code comes before a point within it.
 * @param {Element} row
 * @param {Node} node
 * @param {number} offset
 */
function offsetIn(row, node, offset) {
	const before = new Range();
	before.setStart(row, 0);
	before.setEnd(node, offset);
	return codeText(before.cloneContents()).length;
}
