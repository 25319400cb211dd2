// Which files a view has, their tree of folders, and their order.
/* global missed */
/* exported select, sumsOf, sortKeyOf, orderOf */

/**
 * See index.go. A tally is what is covered and the total.
 * @typedef {number[]} Tally
 * @typedef {{name: string, page?: string, sums: Tally[], stops?: number, lost?: number, warnings?: string[]}} FileRow
 * @typedef {{columns: string[], watermarks: number[], lines: number, files: FileRow[]}} Data
 */

/**
 * A file, or a folder if it has no page. The path of a folder ends with a slash.
 * @typedef {object} Entry
 * @property {string} label
 * @property {string} path
 * @property {string} page
 * @property {Tally[]} sums
 * @property {number} stops
 * @property {number} lost
 * @property {string[]} warnings
 * @property {Entry[]} children
 */

/**
 * @typedef {object} Found
 * @property {string} top The folder that holds all files of the report.
 * @property {string} base The folder that is shown: the top, or one below it.
 * @property {number} count How many files it has, whatever the search.
 * @property {Tally[]} sums Their totals.
 * @property {Entry[]} files Those that the search finds, labelled with their paths from the base.
 * @property {Entry} tree The same files in their folders.
 */

/** @param {string} path */
const parentOf = (path) => path.slice(0, path.slice(0, -1).lastIndexOf("/") + 1);

/** @param {FileRow[]} files */
function sharedFolder(files) {
	let folder = parentOf(files[0]?.name ?? "");
	for (const { name } of files) {
		while (!name.startsWith(folder)) {
			folder = parentOf(folder);
		}
	}
	return folder;
}

/**
 * A search ignores the base, which all paths share, but a word may begin with it, as a pasted path does.
 * @param {Data} data
 * @param {View} view
 * @returns {Found}
 */
function select(data, view) {
	const top = sharedFolder(data.files);
	const base = top.startsWith(view.folder) ? top : view.folder;
	const within = data.files.filter(({ name }) => name.startsWith(base));
	const prefix = base.toLowerCase();
	const words = view.search.toLowerCase().split(/\s+/).filter(Boolean)
		.map((word) => word.startsWith(prefix) ? word.slice(prefix.length) : word);
	/** @type {Entry[]} */
	const files = [];
	for (const { name, page = `coverage/${name}.html`, sums, stops = 0, lost = 0, warnings = [] } of within) {
		const label = name.slice(base.length);
		if (words.every((word) => label.toLowerCase().includes(word))) {
			files.push({ label, path: name, page, sums, stops, lost, warnings, children: [] });
		}
	}
	return { top, base, count: within.length, sums: sumsOf(within, data), files, tree: buildTree(files, base, data) };
}

/**
 * @param {{sums: Tally[]}[]} entries
 * @param {Data} data
 */
function sumsOf(entries, data) {
	return data.columns.map((_, column) => {
		const sum = [0, 0];
		for (const { sums } of entries) {
			sum[0] += sums[column][0];
			sum[1] += sums[column][1];
		}
		return sum;
	});
}

/**
 * @param {Entry[]} files
 * @param {string} base
 * @param {Data} data
 */
function buildTree(files, base, data) {
	/** @type {Map<string, Entry>} */
	const folders = new Map();
	/** @param {string} path */
	const folderAt = (path) => {
		let folder = folders.get(path);
		if (!folder) {
			const label = path.slice(parentOf(path).length);
			folder = { label, path, page: "", sums: [], stops: 0, lost: 0, warnings: [], children: [] };
			folders.set(path, folder);
			if (path !== base) {
				folderAt(parentOf(path)).children.push(folder);
			}
		}
		return folder;
	};
	for (const file of files) {
		const parent = parentOf(file.path);
		folderAt(parent).children.push({ ...file, label: file.path.slice(parent.length) });
	}
	return addUp(folderAt(base), data);
}

/**
 * Gives a folder its sums, and joins each folder below it to an only subfolder.
 * @param {Entry} folder
 * @param {Data} data
 * @returns {Entry}
 */
function addUp(folder, data) {
	const children = folder.children.map((child) => child.page ? child : joined(addUp(child, data)));
	return {
		...folder,
		children,
		sums: sumsOf(children, data),
		stops: children.reduce((sum, child) => sum + child.stops, 0),
		lost: children.reduce((sum, child) => sum + child.lost, 0),
		warnings: [...new Set(children.flatMap((child) => child.warnings))],
	};
}

/** @param {Entry} folder */
function joined(folder) {
	const [first] = folder.children;
	return folder.children.length === 1 && !first.page ? { ...first, label: folder.label + first.label } : folder;
}

/** @param {string} title That of a column, whose shares the key sorts by. With "missed-" before it, its counts. */
const sortKeyOf = (title) => title.toLowerCase().replace(/\W/g, "");

/**
 * The usual order has first what a diff leaves untested. Then a tree goes by name, and a list by missed lines.
 * @param {Data} data
 * @param {View} view
 * @returns {(a: Entry, b: Entry) => number}
 */
function orderOf(data, view) {
	const direction = view.sort.startsWith("-") ? -1 : 1;
	const key = view.sort.replace(/^-/, "");
	const column = data.columns.map(sortKeyOf).indexOf(key.replace(/^missed-/, ""));
	/** @type {(a: Entry, b: Entry) => number} */
	const byName = (a, b) => a.label < b.label ? -1 : 1;
	/** @type {(a: Entry, b: Entry) => number} */
	const foldersFirst = (a, b) => Number(!b.page) - Number(!a.page);
	if (key === "name") {
		return (a, b) => foldersFirst(a, b) || byName(a, b) * direction;
	}
	if (column < 0) {
		/** @type {(a: Entry, b: Entry) => number} */
		const byGap = (a, b) => missed(b.sums[data.lines]) - missed(a.sums[data.lines]);
		return (a, b) => b.stops - a.stops || (view.isFlat ? byGap : foldersFirst)(a, b) || byName(a, b);
	}
	/** @type {(tally: Tally) => number} */
	const measure = key.startsWith("missed-") ? missed : ([covered, total]) => covered / total;
	return (a, b) => {
		const [ofA, ofB] = [a.sums[column], b.sums[column]];
		const emptyLast = Number(!ofA[1]) - Number(!ofB[1]);
		return emptyLast || (measure(ofA) - measure(ofB)) * direction || ofB[1] - ofA[1] || byName(a, b);
	};
}
