// The table of files, as a tree or as a list.
/* global byId, make, keyed, grouped, counted, percent, missed, gradeOf, bar, pathLabel */
/* global sortKeyOf, orderOf, folderLink */
/* exported drawTable, firstFile */

/** A folder or a list shows this many rows until the reader asks for more, so that a large report opens at once. */
const rowsAtOnce = 200;

/** @param {Scene} scene */
function drawTable(scene) {
	const { view, found } = scene;
	const open = openByDefault(found.tree, view.search ? rowsAtOnce : 60);
	const order = orderOf(scene.data, view);
	const body = make("tbody", {});
	/**
	 * @param {Entry[]} entries
	 * @param {string} path That of their folder.
	 * @param {number} depth
	 */
	const addRows = (entries, path, depth) => {
		const limit = rowsAtOnce * 4 ** view.longer.filter((folder) => folder === path).length;
		entries.sort(order);
		for (const entry of entries.slice(0, limit)) {
			const isOpen = view.opened.get(entry.path) ?? open.has(entry);
			const name = entry.page ? [fileName(entry), ...marks(entry)] : folderName(scene, entry, isOpen);
			const cells = entry.sums.map((tally) => tallyCell(tally, scene.data));
			body.append(row(name, depth, cells));
			if (isOpen) {
				addRows(entry.children, entry.path, depth + 1);
			}
		}
		if (entries.length > limit) {
			body.append(row([moreButton(scene, path, entries.slice(limit))], depth, []));
		}
	};
	addRows(view.isFlat ? found.files : found.tree.children, found.base, 0);
	byId("files").replaceChildren(tableHead(scene), body);
	byId("files").classList.toggle("flat", view.isFlat);
	byId("files").hidden = !found.files.length;
}

/**
 * Returns the file that would head the table if all folders were open.
 * @param {Scene} scene
 */
function firstFile({ data, view, found }) {
	const order = orderOf(data, view);
	let [first] = (view.isFlat ? found.files : found.tree.children).sort(order);
	while (first && !first.page) {
		[first] = first.children.sort(order);
	}
	return first;
}

/**
 * Folders start open while the rows that they add fit in a budget, the shallow ones first.
 * Those with untested changes always do.
 * @param {Entry} root
 * @param {number} budget
 */
function openByDefault(root, budget) {
	const open = new Set([root]);
	budget -= root.children.length;
	for (const folder of open) {
		for (const child of folder.children.filter((entry) => !entry.page).sort((a, b) => a.label < b.label ? -1 : 1)) {
			if (child.children.length <= budget || child.stops && open.size < 20) {
				open.add(child);
				budget -= child.children.length;
			}
		}
	}
	return open;
}

/**
 * @param {HTMLElement[]} name
 * @param {number} depth
 * @param {HTMLElement[]} cells
 */
function row(name, depth, cells) {
	const head = make("th", { scope: "row" }, ...name);
	head.style.setProperty("--depth", String(depth));
	return make("tr", {}, head, ...cells);
}

/** @param {Entry} file */
const fileName = (file) => keyed(file.path, make("a", { className: "name", href: file.page }, ...pathLabel(file.label)));

/**
 * @param {Scene} scene
 * @param {Entry} folder
 * @param {boolean} isOpen
 */
function folderName({ view, change }, folder, isOpen) {
	const onclick = () => change({ opened: new Map(view.opened).set(folder.path, !isOpen) });
	const ariaExpanded = String(isOpen);
	const toggle = make("button", { className: "name", ariaExpanded, onclick }, ...pathLabel(folder.label));
	const ariaLabel = `Show only ${folder.label}`;
	const only = make("a", { className: "only", href: folderLink(view, folder.path), ariaLabel }, "only this");
	return [keyed(folder.path, toggle), ...marks(folder), keyed(`only ${folder.path}`, only)];
}

/**
 * It has the key of the first row that it adds, which therefore takes over the focus.
 * @param {Scene} scene
 * @param {string} path
 * @param {Entry[]} rest
 */
function moreButton({ view, change }, path, rest) {
	const onclick = () => change({ longer: [...view.longer, path] });
	const label = `Show more of the other ${grouped(rest.length)}`;
	return keyed(rest[0].path, make("button", { className: "name more", onclick }, label));
}

/** @param {Entry} entry */
function marks({ stops, lost, warnings }) {
	const all = [];
	if (stops) {
		const title = "Changed code that did not run, or ran only in part";
		all.push(make("mark", { className: "stops", title }, `${counted(stops, "place")} to test`));
	}
	if (lost) {
		all.push(make("mark", { title: "Lines that ran in the baseline, and do not now" }, `▼ ${grouped(lost)} lost`));
	}
	if (warnings.length) {
		all.push(make("mark", { className: "warned", title: warnings.join("\n") }, "⚠ warning"));
	}
	return all;
}

/**
 * See tallyCell in index.go.
 * @param {Tally} tally
 * @param {Data} data
 */
function tallyCell(tally, data) {
	const [covered, total] = tally;
	if (!total) {
		return make("td", {});
	}
	const className = gradeOf(tally, data) + (covered === total ? " full" : "");
	const gap = make("span", {}, grouped(missed(tally)), make("small", {}, ` of ${grouped(total)}`));
	const title = `${grouped(covered)} of ${grouped(total)} covered`;
	return make("td", { className, title }, make("div", {}, gap, make("b", {}, percent(tally))), bar(tally));
}

/** @param {Scene} scene */
function tableHead({ data, view, change }) {
	const usual = data.files.some((file) => file.stops) ? "" : view.isFlat ? "-missed-lines" : "name";
	const current = view.sort || usual;
	/**
	 * @param {string} label
	 * @param {string} first The order that the first click gives: the worst at the top.
	 * @param {string} title
	 */
	const sorter = (label, first, title) => {
		const reverse = first.startsWith("-") ? first.slice(1) : `-${first}`;
		const onclick = () => change({ sort: current === first ? reverse : first });
		const button = make("button", { title, onclick }, label);
		if (current === first || current === reverse) {
			button.dataset.order = current.startsWith("-") ? "descending" : "ascending";
		}
		return keyed(`sort ${first}`, button);
	};
	/** @param {HTMLElement[]} sorters */
	const head = (...sorters) => {
		const ariaSort = sorters.find((button) => button.dataset.order)?.dataset.order;
		return make("th", { scope: "col", ariaSort }, make("div", {}, ...sorters));
	};
	const heads = data.columns.map((title) => head(
		sorter("missed", `-missed-${sortKeyOf(title)}`, `${title}: sort by how many are missed`),
		sorter(title, sortKeyOf(title), `${title}: sort by percentage`)));
	return make("thead", {}, make("tr", {}, head(sorter("File", "name", "Sort by name")), ...heads));
}
