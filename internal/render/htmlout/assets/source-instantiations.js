// The list of a template's instantiations. See instantiations.go for its markup.
/* global make, excerptView */
/* exported instantiationsIn, showInstantiations, toggleInstantiation */

/**
 * Counts the instantiations in an aside, whether they have been shown or not.
 * @param {Element | null} aside
 */
function instantiationsIn(aside) {
	const holders = aside ? [aside, ...[...aside.querySelectorAll("template")].map(({ content }) => content)] : [];
	const lists = holders.flatMap((holder) => [...holder.querySelectorAll(".instantiations")]);
	const tally = { total: 0, missed: 0 };
	for (const list of lists) {
		tally.total += Number(list.getAttribute("data-total"));
		tally.missed += Number(list.getAttribute("data-incomplete"));
	}
	return tally;
}

/**
 * Drops the words in lower case that qualify another, which by custom are namespaces and modules.
 * @param {string} name
 */
const withoutNamespaces = (name) => name.replace(/(?:\b[a-z_][a-z\d_]*|\(anonymous namespace\))::(?=[A-Za-z_(])/g, "");

/** @param {HTMLTemplateElement} template */
function showInstantiations(template) {
	const items = [...template.content.querySelectorAll("li")].filter((item) => !item.matches(".more"));
	const names = items.map((item) => String(item.lastChild?.textContent));
	const shortNames = names.map(withoutNamespaces);
	const staysDistinct = new Set(shortNames).size === new Set(names).size;
	items.forEach((item, i) => {
		const name = make("span", { title: names[i] }, staysDistinct ? shortNames[i] : names[i]);
		const remark = item.dataset.missed ?? (item.matches(".z") ? "never ran" : "");
		item.lastChild?.replaceWith(name, make("span", { className: remark && "w" }, remark));
		if (item.dataset.excerpt) {
			Object.assign(item, { tabIndex: 0, ariaExpanded: "false" });
		}
	});
	template.replaceWith(template.content);
}

/** @param {HTMLElement} item */
function toggleInstantiation(item) {
	const shown = item.querySelector(".excerpt");
	item.ariaExpanded = String(!shown);
	if (shown) {
		shown.remove();
	} else {
		item.append(excerptView(Number(item.dataset.excerpt)));
	}
}
