// What the address of a source page says: a line, and perhaps a test. No other part of the script uses the address.
/* exported linkedRowId, linkRow, onLinkedRow, linkedTest, linkTest */

const linkedRowId = () => location.hash.slice(1);

/**
 * Going from line to line adds nothing to the history, so that Back leaves the page.
 * @param {string} id
 */
const linkRow = (id) => window.history.replaceState(null, "", `#${id}`);

/** @param {() => void} listener */
const onLinkedRow = (listener) => window.addEventListener("hashchange", listener);

const linkedTest = () => new URLSearchParams(location.search).get("test");

/** @param {string | undefined} name */
function linkTest(name) {
	const address = new URL(location.href);
	address.search = name === undefined ? "" : `test=${encodeURIComponent(name)}`;
	window.history.replaceState(null, "", address);
}
