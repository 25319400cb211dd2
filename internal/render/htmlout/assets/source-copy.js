// Copying gives the code alone. Browsers would add blank lines, and the text of the tables between the rows.
/* global codeText, offsetIn */
/* exported copyCode */

/** @param {ClipboardEvent} event */
function copyCode(event) {
	const selection = document.getSelection();
	if (!selection || selection.isCollapsed) {
		return;
	}
	// Firefox splits a selection around all that cannot be selected.
	const range = selection.getRangeAt(0).cloneRange();
	const last = selection.getRangeAt(selection.rangeCount - 1);
	range.setEnd(last.endContainer, last.endOffset);

	const selected = (/** @type {string} */ rows) => [...document.querySelectorAll(rows)].filter((row) => {
		return range.intersectsNode(row) && row.checkVisibility();
	});
	const ofPage = selected(".source p[id]");
	const rows = ofPage.length > 0 ? ofPage : selected(".excerpt p");
	const code = rows.map((row) => {
		const from = row.contains(range.startContainer) ? offsetIn(row, range.startContainer, range.startOffset) : 0;
		const to = row.contains(range.endContainer) ? offsetIn(row, range.endContainer, range.endOffset) : undefined;
		return codeText(row).slice(from, to);
	}).join("");
	if (code !== "") {
		event.clipboardData?.setData("text/plain", code);
		event.preventDefault();
	}
}
