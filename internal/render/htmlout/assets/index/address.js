// What the reader has chosen, and how that is kept. No other part of the index touches the address or the history.
/* exported currentView, linkTo, storeView, storePlace, storedPlace, onArrival */

/**
 * All that a shared link carries, as in #src/net/?q=tls&sort=-missed-lines&closed=src/net/old/.
 * @typedef {object} View
 * @property {string} folder It ends with a slash, or is empty for all files.
 * @property {string} search
 * @property {string} sort The key of a column, after a minus if it descends. It is empty for the usual order.
 * @property {boolean} isFlat
 * @property {Map<string, boolean>} opened The folders that the reader has opened or closed.
 * @property {string[]} longer Has a folder once for each time that the reader asked for more of its rows.
 */

/**
 * Where the reader was in a view. Back and a reload bring it back, but a link does not carry it.
 * @typedef {{focus: string, scroll: number}} Place
 */

/** @returns {View} */
function currentView() {
	const [folder, ...query] = location.hash.slice(1).split("?");
	const choices = new URLSearchParams(query.join("?"));
	const opened = new Map();
	choices.getAll("open").forEach((path) => opened.set(path, true));
	choices.getAll("closed").forEach((path) => opened.set(path, false));
	return {
		folder: decodeLeniently(folder).replace(/[^/]$/, "$&/"),
		search: choices.get("q") ?? "",
		sort: choices.get("sort") ?? "",
		isFlat: choices.get("view") === "list",
		opened,
		longer: choices.getAll("more"),
	};
}

/** @param {string} text Unlike decodeURIComponent, this does not throw for a link that was cut short. */
function decodeLeniently(text) {
	return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? "";
}

/** @param {View} view */
function linkTo(view) {
	const choices = [
		...[["q", view.search], ["view", view.isFlat ? "list" : ""], ["sort", view.sort]].filter(([, value]) => value),
		...[...view.opened].map(([path, isOpen]) => [isOpen ? "open" : "closed", path]),
		...view.longer.map((path) => ["more", path]),
	];
	const query = choices.length ? `?${new URLSearchParams(choices)}` : "";
	return `#${encodeURIComponent(view.folder)}${query}`.replaceAll("%2F", "/");
}

/** @param {View} view It adds no step to the history, so that Back leaves a view, and does not undo each key. */
const storeView = (view) => history.replaceState(history.state, "", linkTo(view));

/** @param {Place} place */
const storePlace = (place) => history.replaceState(place, "");

/** @returns {Place | null} */
const storedPlace = () => history.state;

/** @param {() => void} arrive It is called now, and whenever a link, Back or Forward leads to another view. */
function onArrival(arrive) {
	history.scrollRestoration = "manual";
	window.addEventListener("hashchange", arrive);
	arrive();
}
