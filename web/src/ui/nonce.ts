/** Lets a `<style>` element past the content security policy. */
export const styleNonce = document.querySelector<HTMLElement>('meta[name=style-nonce]')?.nonce ?? '';

// Where the dialogs' scroll lock looks for it.
Object.assign(globalThis, { __webpack_nonce__: styleNonce });
