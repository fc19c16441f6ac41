// scripts/build-page.mjs writes assets.js from ./browser. As strings in a module, they travel inside any bundle.

export const SCRIPT: string;
/** The script's SHA-256 in base64, for the page's content security policy. */
export const SCRIPT_HASH: string;
export const STYLE: string;
