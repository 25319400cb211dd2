// The strip at the right edge, which shows where the uncovered and the changed lines are.
/* global make, numberOf, goTo */
/* exported addMarks */

/** @type {[string, string, number, number][]} The class of a row, and the colour, left edge and width of its mark. */
const markKinds = [["g", "--changed", 0, 3], ["y", "--medium", 7, 4], ["z", "--low", 3, 9]];

/** @param {HTMLElement} source */
function addMarks(source) {
	const canvas = make("canvas", { id: "marks" });
	const rows = /** @type {HTMLElement[]} */ ([...source.querySelectorAll("p[id]")]);
	const header = /** @type {HTMLElement} */ (document.querySelector("header"));
	// The rows of a long file are not all laid out.
	const isLaidOut = !source.matches(".long");
	/** @type {number[]} Where each line is on the canvas. */
	let tops = [];

	function draw() {
		document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`);
		Object.assign(canvas, { width: 12, height: canvas.clientHeight });
		// If all rows are in view, each mark stands beside its line.
		const scale = Math.min(1, canvas.height / source.offsetHeight);
		const height = isLaidOut ? 20 * scale : canvas.height / rows.length;
		tops = rows.map((row, i) => isLaidOut ? (row.offsetTop - source.offsetTop) * scale : i * height);
		const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
		for (const [kind, colour, left, width] of markKinds) {
			pen.fillStyle = getComputedStyle(source).getPropertyValue(colour);
			for (const row of source.querySelectorAll(`p[id].${kind}`)) {
				pen.fillRect(left, tops[numberOf(row) - 1], width, Math.max(2, height));
			}
		}
	}

	canvas.addEventListener("click", (event) => {
		const rowsAbove = tops.filter((top) => top <= event.offsetY).length;
		goTo(rows[Math.max(0, rowsAbove - 1)], true);
	});
	document.body.append(canvas);
	window.addEventListener("resize", draw);
	window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
	// This draws for the first time too.
	const observer = new ResizeObserver(draw);
	observer.observe(header);
	if (isLaidOut) {
		observer.observe(source);
	}
}
