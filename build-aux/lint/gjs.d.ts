// SPDX-License-Identifier: LGPL-2.1-or-later

// What GJS gives a script. Introspected modules are made at run time, so they have no types.
declare module 'gi://*';
declare module 'gettext';
declare module 'system';

interface ImportMeta {
    url: string;
}

declare const ARGV: string[];
declare const imports: any;
declare const console: Record<'debug' | 'error' | 'log' | 'warn', (...values: unknown[]) => void>;

declare function log(message: unknown): void;
declare function logError(error: unknown, prefix?: string): void;
declare function print(...values: unknown[]): void;
declare function printerr(...values: unknown[]): void;
declare function setTimeout(callback: () => void, milliseconds?: number): object;
declare function setInterval(callback: () => void, milliseconds?: number): object;
declare function clearTimeout(timer: object): void;
declare function clearInterval(timer: object): void;

declare class TextDecoder {
    constructor(encoding?: string);
    decode(bytes: Uint8Array): string;
}

declare class TextEncoder {
    encode(text: string): Uint8Array;
}
