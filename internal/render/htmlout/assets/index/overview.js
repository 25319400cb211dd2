// What stands above the table: the way up from a folder, its totals, and its largest gaps.
/* global byId, make, keyed, grouped, counted, percent, missed, gradeOf, bar, linkTo, drawMap */
/* exported drawFolder, drawOverview, drawStatus, folderLink */

/** So many gaps are listed. With no more files than that, the table says it all, and there is no overview. */
const gapsShown = 10;

/**
 * @param {View} view
 * @param {string} folder
 */
const folderLink = (view, folder) => linkTo({ ...view, folder, opened: new Map(), longer: [] });

/** @param {Scene} scene */
function drawFolder({ data, view, found: { top, base, sums } }) {
	document.body.classList.toggle("in-folder", base !== top);
	let path = base.startsWith(top) ? top : "";
	const steps = [keyed("up", make("a", { href: folderLink(view, "") }, "All files"))];
	for (const name of base.slice(path.length).split(/(?<=[^/]\/)/)) {
		path += name;
		const label = name.slice(0, -1);
		steps.push(path === base
			? make("b", { ariaCurrent: "location" }, label)
			: keyed(`up ${path}`, make("a", { href: folderLink(view, path) }, label)));
	}
	byId("way-up").replaceChildren(...steps);
	const cards = sums.flatMap((tally, column) => tally[1] ? [card(data.columns[column], tally, data)] : []);
	byId("folder-totals").replaceChildren(...cards);
}

/**
 * See card in index.go.
 * @param {string} title
 * @param {Tally} tally
 * @param {Data} data
 */
function card(title, tally, data) {
	const gap = make("span", {}, `${grouped(missed(tally))} of ${grouped(tally[1])} missed`);
	const figure = make("dd", {}, make("b", {}, percent(tally)), bar(tally), gap);
	return make("div", { className: gradeOf(tally, data) }, make("dt", {}, title), figure);
}

/** @param {Scene} scene */
function drawOverview(scene) {
	const { data, found } = scene;
	byId("overview").hidden = found.count <= gapsShown;
	/** @param {Entry} file */
	const gapOf = (file) => missed(file.sums[data.lines]);
	const gaps = found.files.filter(gapOf).sort((a, b) => gapOf(b) - gapOf(a)).slice(0, gapsShown);
	const items = gaps.map((file) => {
		const nameAt = file.label.lastIndexOf("/") + 1;
		const link = make("a", { href: file.page, title: file.path },
			make("b", {}, grouped(gapOf(file))), make("span", {}, file.label.slice(nameAt)),
			make("small", {}, make("bdi", {}, file.label.slice(0, nameAt))));
		const item = make("li", { className: gradeOf(file.sums[data.lines], data) }, keyed(`gap ${file.path}`, link));
		item.style.setProperty("--size", `${100 * gapOf(file) / gapOf(gaps[0])}%`);
		return item;
	});
	const nothing = make("li", { className: "none" }, "Every line ran.");
	byId("gaps").replaceChildren(...items.length ? items : [nothing]);
	byId("all-gaps").onclick = () => {
		scene.change({ search: "", isFlat: true, sort: "-missed-lines" });
		byId("search").scrollIntoView();
	};
	drawMap(scene);
}

/**
 * Says how the files are laid out, how many are found and, if there is none, what to do about it.
 * @param {Scene} scene
 */
function drawStatus({ view, found: { top, base, count, files }, change }) {
	byId("as-tree").ariaPressed = String(!view.isFlat);
	byId("as-list").ariaPressed = String(view.isFlat);
	const share = files.length < count ? `${grouped(files.length)} of ` : "";
	byId("found").textContent = share + counted(count, "file") + (base && ` in ${base}`);
	const advice = byId("nothing");
	advice.hidden = files.length > 0;
	if (!count) {
		advice.replaceChildren(base ? `This report has no folder ${base}` : "This report has no files.");
		return;
	}
	const clear = make("button", { onclick: () => change({ search: "" }) }, "Clear the search");
	const widen = base === top ? [] : [make("a", { href: folderLink(view, "") }, "Search all files")];
	advice.replaceChildren(
		make("b", {}, `No file matches “${view.search.trim()}”.`),
		make("span", {}, "A search finds the paths that hold all its words. It does not look at the code."),
		make("span", {}, keyed("search", clear), ...widen));
}
