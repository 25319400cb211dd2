// Joins the parts of the index: draws a view, keeps the reader's place in it, and takes the keys.
/* global byId, select, currentView, storeView, storePlace, storedPlace, onArrival */
/* global drawFolder, drawOverview, drawStatus, drawMap, drawTable, firstFile, folderLink */

/**
 * What the parts draw from.
 * @typedef {{data: Data, view: View, found: Found, change: (choices: Partial<View>) => void}} Scene
 */

/** @type {Scene} */
let shown;
/** @type {Scene} What the overview shows: the whole folder, whatever the search. */
let surveyed;

const searchBox = () => /** @type {HTMLInputElement} */ (byId("search"));

/**
 * @param {Data} data
 * @param {View} view
 */
function show(data, view) {
	shown = { data, view, found: select(data, view), change };
	if (searchBox().value !== view.search) {
		searchBox().value = view.search;
	}
	drawFolder(shown);
	const unsearched = { ...view, search: "" };
	if (!surveyed || folderLink(unsearched, view.folder) !== folderLink(surveyed.view, surveyed.view.folder)) {
		surveyed = view.search ? { ...shown, view: unsearched, found: select(data, unsearched) } : shown;
		drawOverview(surveyed);
	}
	drawStatus(shown);
	drawTable(shown);
}

/** @param {Partial<View>} choices */
function change(choices) {
	const place = { focus: keyOf(document.activeElement), scroll: window.scrollY };
	show(shown.data, { ...shown.view, ...choices });
	storeView(shown.view);
	goToPlace(place);
}

/** @param {Element | null} control */
const keyOf = (control) => control?.getAttribute("data-key") || control?.id || control?.getAttribute("href") || "";

/** @param {Element | null} focused */
const notePlace = (focused) => storePlace({ focus: keyOf(focused), scroll: window.scrollY });

/** @param {Place} place A tile of the map has the key of its row, which takes the focus for it. */
function goToPlace({ focus, scroll }) {
	const controls = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("a:not(#map a), button, input")]);
	controls.find((control) => focus && keyOf(control) === focus)?.focus({ preventScroll: true });
	window.scrollTo(0, scroll);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
	if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) {
		return;
	}
	const active = /** @type {HTMLElement} */ (document.activeElement);
	const stops = /** @type {HTMLElement[]} */ ([searchBox(), ...byId("files").querySelectorAll(".name")]);
	const move = new Map([["ArrowDown", 1], ["ArrowUp", -1]]).get(event.key);
	const toggleKey = new Map([["true", "ArrowLeft"], ["false", "ArrowRight"]]).get(String(active.ariaExpanded));
	if (event.key === "/" && active !== searchBox()) {
		searchBox().focus();
		searchBox().select();
	} else if (move && stops.includes(active)) {
		stops[stops.indexOf(active) + move]?.focus();
	} else if (event.key === "Enter" && active === searchBox()) {
		openFirstFile();
	} else if (event.key === toggleKey) {
		active.click();
	} else {
		return;
	}
	event.preventDefault();
}

/** It clicks a link, since the file may have no row, and a link is what keeps the place. */
function openFirstFile() {
	const file = firstFile(shown);
	if (file) {
		const link = Object.assign(document.createElement("a"), { href: file.page });
		link.dataset.key = keyOf(searchBox());
		document.body.append(link);
		link.click();
		link.remove();
	}
}

/** The place is noted before a link is followed, and once scrolling rests, since browsers limit how often it may be. */
function watchPlace() {
	let timer = 0;
	const noteSoon = () => {
		clearTimeout(timer);
		timer = setTimeout(() => notePlace(document.activeElement), 150);
	};
	window.addEventListener("scroll", noteSoon);
	document.addEventListener("focusin", noteSoon);
	document.addEventListener("click", (event) => {
		const link = /** @type {Element} */ (event.target).closest("a");
		if (link) {
			clearTimeout(timer);
			notePlace(link);
		}
	}, { capture: true });
}

document.documentElement.classList.add("js");
document.addEventListener("DOMContentLoaded", () => {
	/** @type {Data} */
	const data = JSON.parse(String(byId("data").textContent));
	searchBox().addEventListener("input", () => change({ search: searchBox().value, opened: new Map(), longer: [] }));
	byId("as-tree").addEventListener("click", () => change({ isFlat: false }));
	byId("as-list").addEventListener("click", () => change({ isFlat: true }));
	document.addEventListener("keydown", onKey);
	window.addEventListener("resize", () => drawMap(surveyed));
	watchPlace();
	onArrival(() => {
		show(data, currentView());
		goToPlace(storedPlace() ?? { focus: "", scroll: 0 });
	});
});
