package source

import "testing"

func TestRustTests(t *testing.T) {
	for _, marked := range []string{
		`«#[cfg(test)] mod t { fn a() { "}"; } }» fn b() {}`,
		`«#[cfg(all(unix, test))] fn a<A, B>() where A: X, B: Y {}» fn b() {}`,
		`#[cfg(not(test))] fn a() {} #[cfg(any(test, unix))] fn b() {} #[cfg(feature = "test")] fn c() {}`,
		`#[cfg_attr(test, derive(Debug))] struct S; // #[test] fn a() {}`,
		`«#[tokio::test(flavor = "x")] #[ignore] async fn a() {}» fn b() {}`,
		`«#[cfg(test)] const F: fn(u8, u8) -> u8 = |a, b| { a + b };» fn b() {}`,
		`«#[cfg(test)] const fn a() {}» fn b() {}`,
		`«#[cfg(test)] fn a<const N: usize>() {}» fn b() {}`,
		`«#[cfg(test)] impl<const N: usize> T for [u8; N] {}» fn b() {}`,
		`fn f() { «#[cfg(test)] let s = S { a: 1 };» g(); }`,
		`fn f() { «#[cfg(test)] if a { b() } /* c */ else { d() }» g(); }`,
		`fn f() { match x { «#[cfg(test)] S { a } => { 1 }» ..=5 => 2, «#[cfg(test)] 7 => 3» } }`,
		`fn f() -> S { S { «#[cfg(test)] a: g(1, 2),» b: h() } }`,
		`mod t «{ #![cfg(test)] fn a() {} }» fn b() {}`,
		`«#![cfg(test)] fn a() {}»`,
		`fn expand() { quote! { #[test] fn #name() { #body } } }`,
		`fn f() { quote!`,
	} {
		checkSpans(t, "a.rs", marked, (*File).RustTests)
	}
}
