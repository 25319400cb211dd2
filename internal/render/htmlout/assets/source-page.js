// Starts a source page: adds its controls, and gives clicks and keys their meanings.
/* global make, fillGutters, addMarks, copyCode, openLegend, onLinkedRow, followLinkedRow, goTo, step, stops */
/* global showPosition, toggleDetails, toggleMacro, toggleInstantiation, showAllBranches */

document.documentElement.classList.add("js");

/** @type {Map<string, HTMLElement>} */
const buttonOfKey = new Map();

/**
 * @param {string} id
 * @param {string} label
 * @param {string} key
 * @param {string} title
 * @param {() => void} onclick
 */
function keyButton(id, label, key, title, onclick) {
	const button = make("button", { id, title, onclick }, label, make("kbd", {}, key));
	buttonOfKey.set(key, button);
	return button;
}

/**
 * @param {string} id
 * @param {string} label Its first letter is the key.
 * @param {string} title
 * @param {(pressed: boolean) => void} apply
 */
function switchButton(id, label, title, apply) {
	const button = keyButton(id, label, label[0].toLowerCase(), title, () => {
		const pressed = button.ariaPressed !== "true";
		button.ariaPressed = String(pressed);
		apply(pressed);
	});
	button.ariaPressed = "false";
	return button;
}

/** @param {boolean} shows */
function showFunctions(shows) {
	document.body.classList.toggle("no-functions", !shows);
}

/** @param {Element} source */
function controls(source) {
	const functions = switchButton("functions", "Functions", "Show or hide the functions", showFunctions);
	const hasRoom = window.matchMedia("(min-width: 1100px)").matches;
	functions.ariaPressed = String(hasRoom);
	showFunctions(hasRoom);
	// On a narrow screen the list covers the code.
	const list = /** @type {HTMLElement} */ (document.querySelector(".functions"));
	list.addEventListener("click", () => getComputedStyle(list).position === "fixed" && functions.click());

	const bar = make("nav", { className: "controls", ariaLabel: "This file" },
		make("span", { id: "position", role: "status" }),
		keyButton("previous", "Previous", "p", "Previous uncovered code", () => step(-1)),
		keyButton("next", "Next", "n", "Next uncovered code", () => step(1)));
	if (source.querySelector(".g")) {
		const changed = switchButton("changed", "Changed", "Stop only at changed lines", showPosition);
		changed.ariaPressed = String(stops(true).length > 0);
		bar.append(changed);
	}
	bar.append(switchButton("details", "Branches", "Show all branches and decisions", showAllBranches), functions,
		keyButton("help", "Legend", "?", "Explain the signs and the keys", openLegend));
	return bar;
}

/** @param {MouseEvent | KeyboardEvent} event */
function activateInSource(event) {
	const target = /** @type {HTMLElement} */ (event.target);
	const row = /** @type {HTMLElement | null} */ (target.closest("p[id]"));
	const item = /** @type {HTMLElement | null} */ (target.closest("[data-excerpt]"));
	if (row && target.matches("a") && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
		event.preventDefault();
		goTo(row, false);
	} else if (row && target.matches(".badge")) {
		toggleDetails(row);
	} else if (row && target.matches(".m")) {
		toggleMacro(row, target);
	} else if (item && !target.closest(".excerpt")) {
		toggleInstantiation(item);
	}
}

/** @param {KeyboardEvent} event */
function pressInPage(event) {
	if (event.ctrlKey || event.metaKey || event.altKey) {
		return;
	}
	if (event.key === "Enter" && event.target instanceof Element && event.target.matches(".m, [data-excerpt]")) {
		activateInSource(event);
	}
	buttonOfKey.get(event.key)?.click();
}

document.addEventListener("DOMContentLoaded", () => {
	const source = document.querySelector("main");
	if (!source) {
		return;
	}
	document.querySelector("header")?.append(controls(source));
	fillGutters(source);
	for (const aside of source.querySelectorAll("aside.open")) {
		toggleDetails(/** @type {HTMLElement} */ (aside.previousElementSibling), true);
	}
	followLinkedRow();
	onLinkedRow(followLinkedRow);
	source.addEventListener("click", activateInSource);
	document.addEventListener("keydown", pressInPage);
	document.addEventListener("copy", copyCode);
	addMarks(source);
});
