// The dialog that explains the signs and the keys.
/* global make */
/* exported openDialog, openLegend */

const legend = `<h2>Signs</h2><dl>
<dt class=ran>12<dd>The line ran 12 times
<dt class=partly>◐ 12<dd>It ran, but a part of it, a branch side or an MC/DC test did not
<dt class=never>✕ 0<dd>It never ran
<dt><span class=x>code</span><dd>This part never ran
<dt><span class="badge w">3/4</span><dd>Three of four branch sides were taken. Click for the table
<dt><span class=badge>×21</span><dd>Instantiations; in colour if one missed code that others ran
<dt><span class=m>MACRO</span><dd>Click for its expansion
<dt><span class="m w">MACRO</span><dd>A part of its expansion never ran
<dt class=changed>+ 7<dd>A changed line
<dt>▼ ▲<dd>Lost or gained since the baseline
</dl><h2>Keys</h2><dl>
<dt><kbd>n</kbd> <kbd>p</kbd><dd>Go to the next or previous uncovered code
<dt><kbd>c</kbd><dd>Stop only at changed lines
<dt><kbd>b</kbd><dd>Show all branches and decisions
<dt><kbd>f</kbd><dd>Show or hide the functions
<dt><kbd>?</kbd><dd>Show this legend
</dl>`;

/**
 * Shows a dialog until Escape, its button, or a click beside it.
 * @param {string} id
 * @param {...Node} content
 */
function openDialog(id, ...content) {
	const closer = make("button", { className: "close", ariaLabel: "Close" }, "✕");
	const dialog = make("dialog", { id }, make("div", {}, ...content, closer));
	// The keys of the page are letters, which a reader may want to type.
	dialog.addEventListener("keydown", (event) => event.stopPropagation());
	dialog.addEventListener("click", ({ target }) => (target === dialog || target === closer) && dialog.close());
	dialog.addEventListener("close", () => dialog.remove());
	document.body.append(dialog);
	dialog.showModal();
	return dialog;
}

const openLegend = () => openDialog("legend", make("div", { innerHTML: legend }));
