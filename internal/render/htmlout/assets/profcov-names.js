// Names for people. To demangle every instantiation would take longer than all the rest of a report, so the page does
// it for those that are shown. An expression within a C++ name reads as "…", and what cannot be read stays mangled.
/* exported demangled, shortened */
"use strict";

class SymbolReader {
	/** @param {string} text */
	constructor(text) {
		this.text = text;
		this.at = 2;
		this.steps = 0;
	}

	/** @param {RegExp} pattern It must be sticky. */
	take(pattern) {
		pattern.lastIndex = this.at;
		const match = pattern.exec(this.text);
		this.at += match ? match[0].length : 0;
		return match ? match[0] : "";
	}

	/** @param {RegExp} pattern */
	sees(pattern) {
		pattern.lastIndex = this.at;
		return pattern.test(this.text);
	}

	/** @param {RegExp} pattern */
	need(pattern) {
		return this.take(pattern) || this.fail();
	}

	/** @returns {never} */
	fail() {
		throw new SyntaxError(this.text);
	}

	// Back references can make a name exponentially long.
	step() {
		return ++this.steps < 50000 || this.fail();
	}

	/** @param {number} length */
	letters(length) {
		this.at += length;
		return this.text.slice(this.at - length, this.at);
	}

	/**
	 * Reads items up to an E.
	 * @template T
	 * @param {() => T} item
	 */
	list(item) {
		const items = [];
		while (!this.take(/E/y) && this.step()) {
			items.push(item());
		}
		return items;
	}
}

/**
 * @param {string} text Pairs of a code and its meaning, such as "b=bool,c=char".
 * @returns {Record<string, string>}
 */
const codeTable = (text) => Object.fromEntries(text.split(",").map((pair) => [pair.slice(0, pair.indexOf("=")), pair.slice(pair.indexOf("=") + 1)]));

const rustTypes = codeTable("a=i8,b=bool,c=char,d=f64,e=str,f=f32,h=u8,i=isize,j=usize,l=i32,m=u32,n=i128,o=u128,p=_,s=i16,t=u16,u=(),v=...,x=i64,y=u64,z=!");

// Rust's v0 scheme, without lifetimes.
class RustReader extends SymbolReader {
	number() {
		const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", text = this.need(/[0-9a-zA-Z]*_/y).slice(0, -1);
		return text ? [...text].reduce((n, digit) => 62 * n + digits.indexOf(digit), 0) + 1 : 0;
	}

	identifier() {
		return this.letters(Number(this.need(/u?(0|\d+)_?/y).replace(/\D/g, "")));
	}

	/** @param {() => string} read */
	earlier(read) {
		const target = 2 + this.number(), resume = this.at;
		this.at = target;
		const text = this.step() && read();
		this.at = resume;
		return text;
	}

	/**
	 * @param {string} joint What comes before generic arguments.
	 * @returns {string}
	 */
	path(joint) {
		const tag = this.need(/[CMXYNIB]/y);
		if (tag === "B") {
			return this.earlier(() => this.path(joint));
		} else if (tag === "I") {
			return `${this.path(joint)}${joint}<${this.list(() => this.take(/K/y) ? this.constant() : this.take(/L\w*?_/y) ? "'_" : this.type()).join(", ")}>`;
		}
		const space = tag === "N" ? this.need(/\w/y) : "", outer = space && this.path(joint), index = this.take(/s/y) ? this.number() + 1 : 0;
		if (tag === "C" || tag === "N") {
			const name = this.identifier(), kind = { C: "closure", S: "shim" }[space] || space;
			return /[A-Z]/.test(space) ? `${outer}::{${kind}${name && `:${name}`}#${index}}` : [outer, name].filter(Boolean).join("::");
		}
		if (tag !== "Y") {
			this.path("");
		}
		return `<${this.type()}${tag === "M" ? "" : ` as ${this.path("")}`}>`;
	}

	/** @returns {string} */
	constant() {
		if (this.take(/B/y)) {
			return this.earlier(() => this.constant());
		}
		const [, type, sign, digits] = /(.)(n?)(\w*)_/.exec(this.need(/p|[a-z]n?[0-9a-f]*_/y)) || [];
		return !type ? "_" : type === "b" ? String(digits === "1") : (sign && "-") + BigInt(`0x0${digits}`);
	}

	/** @returns {string} */
	type() {
		const tag = this.take(/[a-zABDFOPQRST]/y), types = () => this.list(() => this.type());
		this.take("RQ".includes(tag) ? /L\w*?_/y : "FD".includes(tag) ? /G\w*?_/y : /^/y);
		switch (tag) {
		case "": return this.path("");
		case "B": return this.earlier(() => this.type());
		case "A": return `[${this.type()}; ${this.constant()}]`;
		case "S": return `[${this.type()}]`;
		case "T": return ((items) => `(${items.join(", ")}${items.length === 1 ? "," : ""})`)(types());
		case "F": return `${this.take(/U/y) && "unsafe "}${this.take(/K/y) && `extern "${this.take(/C/y) || this.identifier()}" `}fn(${types().join(", ")}) -> ${this.type()}`.replace(/ -> \(\)$/, "");
		case "D": return `dyn ${this.list(() => this.bound()).join(" + ")}${this.need(/L\w*?_/y) && ""}`;
		default: return rustTypes[tag] || codeTable("R=&,Q=&mut ,P=*const ,O=*mut ")[tag] + this.type();
		}
	}

	bound() {
		let trait = this.path("");
		while (this.take(/p/y)) {
			trait = `${trait.endsWith(">") ? `${trait.slice(0, -1)}, ` : `${trait}<`}${this.identifier()} = ${this.type()}>`;
		}
		return trait;
	}
}

const cxxTypes = codeTable("v=void,w=wchar_t,b=bool,c=char,a=signed char,h=unsigned char,s=short,t=unsigned short,i=int,j=unsigned int,l=long,m=unsigned long," +
	"x=long long,y=unsigned long long,n=__int128,o=unsigned __int128,f=float,d=double,e=long double,g=__float128,z=...,Da=auto,Dc=decltype(auto)," +
	"Dn=std::nullptr_t,Di=char32_t,Ds=char16_t,Du=char8_t,Sa=std::allocator,Sb=std::basic_string,Ss=std::string,Si=std::istream,So=std::ostream,Sd=std::iostream");
const cxxOperators = codeTable("nw= new,na= new[],dl= delete,da= delete[],aw= co_await,ps=+,ng=-,ad=&,de=*,co=~,nt=!,pp=++,mm=--,pl=+,mi=-,ml=*,dv=/,rm=%,an=&,or=|," +
	"eo=^,aS==,pL=+=,mI=-=,mL=*=,dV=/=,rM=%=,aN=&=,oR=|=,eO=^=,ls=<<,rs=>>,lS=<<=,rS=>>=,eq===,ne=!=,lt=<,gt=>,le=<=,ge=>=,ss=<=>,aa=&&,oo=||,pm=->*,pt=->,cl=(),ix=[]");

/**
 * A part of a C++ name is printed late, because that of a parameter pack depends on which element is being expanded.
 * The text of a function or array type has a hole where a declarator goes.
 * @typedef {(() => string) & {pack?: Part[]}} Part
 */
const hole = "\0";

/** @param {Part[]} parts */
const joined = (parts) => parts.map((part) => part().replace(hole, "")).filter(Boolean).join(", ");

/**
 * @param {string} type
 * @param {string} declarator
 */
function declared(type, declarator) {
	if (declarator[0] === "&" && /&(\0|$)/.test(type)) {
		return declarator === "&" ? type.replace(/&&(?=\0|$)/, "&") : type;
	}
	return /\0[([ ]/.test(type) ? type.replace(/\0( ?)/, (_, space) => `${space}(${declarator.trim()}${hole})${space}`) : type.replace(/\0|$/, (end) => declarator + end);
}

// The Itanium C++ ABI.
class CxxReader extends SymbolReader {
	/** @type {Part[]} */ known = [];
	/** @type {Part[]} */ parameters = [];
	/** @type {Part[] | null} A conversion operator refers to arguments that follow it. */ awaited = null;
	expansion = { index: -1, size: 0 };

	/** @param {Part} part */
	remember(part) {
		this.known.push(part);
		return part;
	}

	/** @returns {Part} */
	encoding() {
		const { name, qualifiers, hasResult } = this.name(true), types = /** @type {Part[]} */ ([]);
		while (this.sees(/[^E.]/y)) {
			types.push(this.type());
		}
		const result = hasResult && types.shift();
		return () => types.length === 0 ? name() : `${result ? `${joined([result])} ` : ""}${name()}(${joined(types).replace(/^void$/, "")})${qualifiers}`;
	}

	/**
	 * @param {boolean} isFunction
	 * @returns {{name: Part, qualifiers: string, hasResult: boolean}}
	 */
	name(isFunction) {
		if (this.take(/Z/y)) {
			const around = this.parameters, outer = this.encoding();
			this.need(/E(d\d*_)?/y);
			const inner = this.name(isFunction);
			this.take(/_\d|__\d+_/y);
			this.parameters = isFunction ? this.parameters : around;
			return { ...inner, name: () => `${outer()}::${inner.name()}` };
		}
		const opening = this.take(/Nr?V?K?[RO]?/y), qualifiers = [...opening.slice(1)].map((q) => codeTable("V= volatile,K= const,R= &,O= &&,r= restrict")[q]).join("");
		/** @type {Part} */
		let name = () => "", hasResult = false, isSpecial = false, isKnown = true;
		for (let parts = 0; opening ? !this.take(/M?E/y) : parts === 0 || this.sees(/I/y) && !hasResult; parts++) {
			const scope = isKnown ? name : this.remember(name);
			this.take(/M/y);
			[isKnown, hasResult] = [this.sees(/S[^t]/y), this.sees(/I/y)];
			if (hasResult) {
				name = this.withArguments(scope, isFunction);
			} else if (isKnown || this.sees(/T|D[tT]/y)) {
				name = this.reference();
			} else {
				isSpecial = this.sees(/C|D\d|cv/y);
				const std = this.take(/St/y) && "std::", own = this.component(scope);
				name = () => `${scope().replace(/.$/, "$&::")}${std}${own()}`;
			}
		}
		return { name, qualifiers, hasResult: hasResult && !isSpecial };
	}

	/**
	 * @param {Part} scope
	 * @returns {Part}
	 */
	component(scope) {
		const tag = this.need(/L?\d+|CI?\d|D\d|U[lt]|[a-z][a-zA-Z]/y), text = /^L?\d/.test(tag) ? this.letters(Number(tag.replace("L", ""))) : "";
		if (tag === "cv") {
			this.parameters = this.awaited = [];
		}
		const types = tag === "Ul" ? this.list(() => this.type()) : tag === "cv" || tag.startsWith("CI") ? [this.type()] : [];
		const index = tag[0] === "U" ? this.need(/\d*_/y).slice(0, -1) : "";
		let tags = "";
		while (this.take(/B/y)) {
			tags += `[abi:${this.letters(Number(this.need(/\d+/y)))}]`;
		}
		return () => (text ? text.replace(/^_GLOBAL__N.*/, "(anonymous namespace)")
			: /^[CD]/.test(tag) ? (tag[0] === "D" ? "~" : "") + withoutArguments(scope()).replace(/.*::/, "")
				: tag[0] === "U" ? (tag === "Ut" ? `'unnamed${index}'` : `'lambda${index}'(${joined(types).replace(/^void$/, "")})`)
					: `operator${tag === "cv" ? ` ${joined(types)}` : tag === "cm" ? "," : cxxOperators[tag] || this.fail()}`) + tags;
	}

	/**
	 * @param {Part} template
	 * @param {boolean} binds Whether template parameters refer to these arguments from here on.
	 * @returns {Part}
	 */
	withArguments(template, binds) {
		this.need(/I/y);
		const own = binds && this.awaited || [];
		this.awaited = binds ? null : this.awaited;
		this.list(() => {
			own.push(this.argument());
			this.parameters = binds ? own : this.parameters;
		});
		return () => `${this.step() && template()}<${joined(own)}>`;
	}

	/** @returns {Part} */
	argument() {
		if (this.take(/J/y)) {
			const pack = this.list(() => this.argument());
			return Object.assign(() => joined(pack), { pack });
		} else if (this.take(/T(p?T?[ny])/y).endsWith("n")) {
			this.type();
			return this.argument();
		}
		return this.take(/X/y) ? this.list(() => this.expression())[0] : this.sees(/L/y) ? this.expression() : this.type();
	}

	/** @returns {Part} A substitution, a template parameter or a decltype. */
	reference() {
		const tag = this.need(/[ST][0-9A-Z]*_|S[a-z]|D[tT]/y), index = tag.length === 2 ? 0 : parseInt(tag.slice(1), tag[0] === "S" ? 36 : 10) + 1;
		if (tag[0] === "D") {
			this.list(() => this.expression());
			return () => "decltype(…)";
		} else if (tag[0] === "S") {
			return cxxTypes[tag] ? () => cxxTypes[tag] : this.known[index] || this.fail();
		}
		const scope = this.parameters;
		return () => {
			const bound = this.step() && scope[index];
			this.expansion.size = bound?.pack ? bound.pack.length : this.expansion.size;
			return !bound ? "auto" : bound.pack && this.expansion.index >= 0 ? this.inExpansion(-1, bound.pack[this.expansion.index] || (() => "")).text : bound();
		};
	}

	/**
	 * @param {number} index
	 * @param {Part} part
	 */
	inExpansion(index, part) {
		const outer = this.expansion, own = this.expansion = { index, size: 1 }, text = part();
		this.expansion = outer;
		return { text, size: own.size };
	}

	/** @returns {Part} */
	type() {
		const builtin = this.take(/[a-z]|D[acnisu]/y), tag = builtin || this.take(/[PROM]|(r?V?K?)(Do)?FY?|r?V?K|r?V|A\d*|Dp/y);
		if (builtin) {
			return () => cxxTypes[builtin] || this.fail();
		} else if (!tag && this.sees(/S[^t]|T|D[tT]/y)) {
			const isKnown = this.sees(/S/y), part = isKnown ? this.reference() : this.remember(this.reference());
			return this.sees(/I/y) && (isKnown || !this.awaited) ? this.remember(this.withArguments(part, false)) : part;
		}
		return this.remember(tag ? this.compound(tag) : this.name(false).name);
	}

	/**
	 * @param {string} tag
	 * @returns {Part}
	 */
	compound(tag) {
		const qualifiers = (tag.includes("K") ? " const" : "") + (tag.includes("V") ? " volatile" : "");
		if (tag.includes("F")) {
			const [result, ...types] = this.list(() => this.take(/[RO](?=E)/y) ? () => "" : this.type());
			return () => `${joined([result])} ${hole}(${joined(types).replace(/^void$/, "")})${qualifiers}${tag.includes("Do") ? " noexcept" : ""}`;
		}
		const size = tag === "A" && !this.sees(/_/y) ? this.expression() : () => tag.slice(1);
		this.take(tag[0] === "A" ? /_/y : /^/y);
		const owner = tag === "M" ? this.type() : size, inner = this.type();
		switch (tag[0]) {
		case "A": return () => inner().replace(/\0 ?|$/, `${hole} [${size()}]`);
		case "M": return () => declared(inner(), ` ${owner()}::*`);
		case "P": case "R": case "O": return () => declared(inner(), codeTable("P=*,R=&,O=&&")[tag]);
		case "D": return () => joined(Array.from({ length: this.inExpansion(0, inner).size }, (_, i) => () => this.inExpansion(i, inner).text));
		default: return () => inner().replace(/\0|$/, (end) => qualifiers + end);
		}
	}

	/** @returns {Part} It reads all of an expression, since later parts refer to the types in it. */
	expression() {
		const expressions = (/** @type {number} */ n) => Array.from({ length: n }, () => this.expression());
		const skipArguments = () => this.sees(/I/y) && this.withArguments(() => "", false);
		if (this.take(/L_Z/y)) {
			return this.list(() => this.encoding())[0];
		} else if (this.take(/L/y)) {
			const type = this.type(), value = this.need(/n?[0-9a-f]*E/y).slice(0, -1).replace("n", "-");
			return () => type() === "bool" ? String(value === "1") : /^(unsigned )?(int|long)/.test(type()) ? value : `(${type()})${value}`;
		} else if (this.sees(/T/y)) {
			return this.reference();
		}
		const tag = this.need(/(gs)?(fpT|f[pL][\dprVK]*_|srN?|on..|\d+|[a-z][a-zA-Z]_?)/y).replace("gs", "");
		const hasType = /^(cv|tl|[dscr]c|[sa]t|ti)$/.test(tag) || tag.startsWith("sr") && this.sees(/\D/y);
		if (hasType) {
			this.type();
		}
		if (/^(\d|on)/.test(tag)) {
			this.letters(Number(tag) || 0);
			skipArguments();
		} else if (/^(cl|il|tl|srN)$/.test(tag) || tag === "sr" && !hasType || tag === "cv" && this.take(/_/y)) {
			skipArguments();
			this.list(() => this.expression());
			expressions(Number(tag.startsWith("sr")));
		} else if (!/^(f[pL]|[sa]t|ti)/.test(tag)) {
			expressions(tag === "qu" ? 3 : /^(ps|ng|ad|de|co|nt|pp|mm|cv|[dscr]c|s[rpzZ]|az|nx|te|tw)/.test(tag) ? 1 : 2);
		}
		return () => "…";
	}
}

/** @param {string} symbol */
function demangled(symbol) {
	try {
		return symbol.startsWith("_R") ? new RustReader(symbol).path("::") : symbol.startsWith("_Z") ? new CxxReader(symbol).encoding()() : symbol;
	} catch {
		return symbol;
	}
}

/** @param {string} name */
function withoutArguments(name) {
	let plain = name.replace(/operator[-<>=]+|->/g, (text) => text.replace(/</g, "‹").replace(/>/g, "›"));
	for (let before = ""; before !== plain;) {
		before = plain;
		plain = plain.replace(/(?<=[\w‹›)] ?)<[^<>]*>|::<[^<>]*>/g, "");
	}
	return plain.replace(/^<([^<>]*?)( as [^<>]*)?>/, "$1").replace(/‹/g, "<").replace(/›/g, ">");
}

/** @param {string} name What tells the functions of a file apart comes after the return type, namespaces and type arguments. */
function shortened(name) {
	const plain = withoutArguments(name.replace(/\(anonymous namespace\)::|\[abi:\w+\]|decltype\(…\)/g, ""));
	const [, head, rest] = /^(.*?)((?:::\{|(?<!operator)\().*|)$/s.exec(plain) || ["", plain, ""];
	return head.replace(/^.*(?<!operator) /, "").split("::").slice(-2).join("::") + rest.replace(/\b\w+::(?=\w)/g, "") || name;
}
