// SPDX-License-Identifier: LGPL-2.1-or-later

// Reads a file of any size as text, a piece at a time.

import {gettext as _} from 'gettext';
import GLib from 'gi://GLib';
import Weft from 'gi://Weft?version=1';

const PIECE_SIZE = 64 * 1024;

const BYTE_ORDER_MARKS = {
    'utf-8': [0xef, 0xbb, 0xbf],
    'utf-16le': [0xff, 0xfe],
    'utf-16be': [0xfe, 0xff],
};

/**
 * @param {Uint8Array} bytes
 * @param {string} encoding
 * @returns {number} where the last character starts, which the next read may have to complete
 */
function findLastCharacter(bytes, encoding) {
    if (encoding === 'utf-8') {
        let start = bytes.length - 1;

        while (start > bytes.length - 4 && (bytes[start] & 0xc0) === 0x80)
            start--;
        return start;
    }

    const start = (bytes.length & ~1) - 2;
    const isLowSurrogate = (bytes[start + Number(encoding === 'utf-16le')] & 0xfc) === 0xdc;

    return isLowSurrogate ? start - 2 : start;
}

/**
 * @param {Uint8Array} bytes
 * @param {string} encoding
 */
function decode(bytes, encoding) {
    const text = new TextDecoder(encoding).decode(bytes);

    // UTF-8 with a damaged byte still has other characters beyond ASCII, and older text has none.
    if (encoding !== 'utf-8' || !text.includes('\ufffd') || /[\x80-\ufffc]/.test(text))
        return text;

    // Translators: the encoding that text in your language most often has if it is not Unicode.
    return new TextDecoder(_('windows-1252')).decode(bytes);
}

/**
 * @param {any} entry
 * @param {any} cancellable
 * @returns {AsyncGenerator<Uint8Array>}
 */
async function* readPieces(entry, cancellable) {
    const file = entry.get_file();

    // Most files are small, and take one trip to another thread. The limit allows for growth.
    if (entry.get_size() < PIECE_SIZE) {
        yield (await Weft.file_load_limited(file, 16 * PIECE_SIZE, cancellable)).toArray();
        return;
    }

    // Not cancellable: GIO may open the file anyway, which then stays open until it is collected.
    const stream = await Weft.call(file, 'read_async', GLib.PRIORITY_DEFAULT);

    try {
        for (;;) {
            const bytes = await Weft.call(stream, 'read_bytes_async', PIECE_SIZE,
                GLib.PRIORITY_DEFAULT, cancellable);

            if (bytes.get_size() === 0)
                return;
            yield bytes.toArray();
        }
    } finally {
        stream.close(null);
    }
}

/**
 * The text ends with a line break. A binary file, which has a NUL in its first piece, gives none.
 *
 * @param {any} entry
 * @param {any} cancellable
 * @returns {AsyncGenerator<string>}
 */
export async function* readText(entry, cancellable) {
    let encoding = 'utf-8';
    let bytes = null;

    for await (const piece of readPieces(entry, cancellable)) {
        if (bytes === null) {
            const found = Object.entries(BYTE_ORDER_MARKS).find(
                ([, mark]) => mark.every((byte, index) => byte === piece[index]));

            if (!found && piece.includes(0))
                return;
            encoding = found?.[0] ?? encoding;
            bytes = piece.subarray(found?.[1].length);
        } else {
            const cut = Math.max(findLastCharacter(bytes, encoding), 0);
            /** @type {Uint8Array} */
            const joined = new Uint8Array(bytes.length - cut + piece.length);

            yield decode(bytes.subarray(0, cut), encoding);
            joined.set(bytes.subarray(cut));
            joined.set(piece, bytes.length - cut);
            bytes = joined;
        }
    }
    if (bytes !== null)
        yield `${decode(bytes, encoding)}\n`;
}
