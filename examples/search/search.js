// SPDX-License-Identifier: LGPL-2.1-or-later

// The search itself: an async generator, which does no more work than its reader asks for.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Weft from 'gi://Weft?version=1';

import {readText} from './text.js';

// How many characters a hit shows on each side of the match.
const BEFORE = 30;
const AFTER = 200;

/** @param {string} name */
function textProperty(name) {
    return GObject.ParamSpec.string(name, '', '', GObject.ParamFlags.READWRITE, '');
}

/** A line that matches. */
export const Hit = GObject.registerClass({
    GTypeName: 'SearchHit',
    Properties: {
        place: textProperty('place'),
        markup: textProperty('markup'),
        uri: textProperty('uri'),
    },
}, class extends GObject.Object {});

/** @param {string} text - may have been cut in the middle of a character */
function toMarkup(text) {
    return GLib.markup_escape_text(text.replace(/[\p{Cc}\p{Surrogate}]/gu, ' '), -1);
}

/** @param {RegExpExecArray} match */
function highlight({0: found, index, input: line}) {
    const end = index + found.length;
    const before = line.slice(0, index).trimStart();

    return [
        toMarkup(before.length > BEFORE ? `…${before.slice(-BEFORE)}` : before),
        `<span background="#f8e45c" foreground="#241f31">${toMarkup(found)}</span>`,
        toMarkup(line.slice(end, end + AFTER)),
    ].join('');
}

export class Search {
    nSearched = 0;
    nUnreadable = 0;

    /**
     * @param {string} query
     * @param {boolean} matchCase
     * @param {() => void} onProgress
     */
    constructor(query, matchCase, onProgress) {
        // The query is escaped, so it is plain text. The expression is here to fold case.
        this.expression = new RegExp(query.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'),
            matchCase ? 'u' : 'iu');
        this.reach = query.length + AFTER;
        this.onProgress = onProgress;
    }

    /**
     * @param {any} folder
     * @param {any} cancellable
     */
    async *inFolder(folder, cancellable) {
        const {DETAILS, SKIP_HIDDEN, SORTED} = Weft.WalkFlags;
        const walk = Weft.Walk.new(folder, DETAILS | SKIP_HIDDEN | SORTED);

        for await (const entry of walk.iterate(cancellable)) {
            try {
                if (entry.get_error()) {
                    this.nUnreadable++;
                } else if (entry.get_file_type() === Gio.FileType.REGULAR) {
                    yield* this.inFile(entry, cancellable);
                    this.nSearched++;
                }
            } catch (error) {
                if (!(error instanceof GLib.Error) || cancellable.is_cancelled())
                    throw error;
                this.nUnreadable++;
            }
            this.onProgress();
        }
    }

    /**
     * @param {any} entry
     * @param {any} cancellable
     */
    async *inFile(entry, cancellable) {
        let number = 1;
        let lastHit = 0;
        let rest = '';

        for await (const piece of readText(entry, cancellable)) {
            // A CR at the very end may be the first half of a CRLF.
            const lines = (rest + piece).split(/\r\n|\r(?!$)|\n/);
            const last = lines.length - 1;

            for (let index = 0; index <= last; index++) {
                const match = number + index > lastHit && this.expression.exec(lines[index]);

                // The last line goes on in the next piece. A match near the cut waits for that.
                if (match && (index < last || match.index + this.reach < lines[last].length)) {
                    lastHit = number + index;
                    yield new Hit({
                        place: `${entry.dup_display_path()}:${lastHit}`,
                        markup: highlight(match),
                        uri: entry.get_file().get_uri(),
                    });
                }
            }
            number += last;
            rest = lines[last].slice(-(BEFORE + this.reach + 1));
        }
    }
}
