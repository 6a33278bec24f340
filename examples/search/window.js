// SPDX-License-Identifier: LGPL-2.1-or-later

// The entry, and the list that each search streams into.

import {gettext as _, ngettext} from 'gettext';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import GObject from 'gi://GObject';
import Gtk from 'gi://Gtk?version=4.0';
import Weft from 'gi://Weft?version=1';
import WeftGtk from 'gi://WeftGtk?version=1';

import {Search} from './search.js';

const DEBOUNCE = 150; // milliseconds
const PAGE = 1000; // how many hits are found before the user has to scroll for more

const UI = Gio.File.new_for_path(GLib.getenv('WEFT_UI_DIR'));

/**
 * @param {string} format
 * @param {number} count
 */
function fill(format, count) {
    return format.replace('%d', count.toLocaleString());
}

// Signal handlers are given their window. One that captured it would keep it from being collected.

/** @type {Record<string, (window: any) => unknown>} a future disables its action until it ends */
const ACTIONS = {
    'choose-folder': window => Weft.spawn(window.chooseFolder.bind(window)),
    'focus': window => window._query.grab_focus(),
    'inspect': window => WeftGtk.show_inspector(window),
    'search': window => window.search(),
    'stop': window => WeftGtk.widget_cancel_latest(window, 'search'),
};

/** @param {any} action */
function onAction(action) {
    const result = ACTIONS[action.name](action.owner);

    return result instanceof Weft.Future ? result : null;
}

/** @param {any} widget */
function onQueryChanged(widget) {
    widget.get_root().search();
}

/**
 * @param {any} scroller
 * @param {number} edge
 */
function onEdgeReached(scroller, edge) {
    const hits = scroller.get_root()._hits;

    if (edge === Gtk.PositionType.BOTTOM)
        hits.limit = hits.n_items + PAGE;
}

/**
 * @param {any} list
 * @param {number} position
 */
function onHitActivated(list, position) {
    Gtk.show_uri(list.get_root(), list.model.get_item(position).uri, 0);
}

// The UI file names WeftGtk's types.
WeftGtk.init();

export const SearchWindow = GObject.registerClass({
    GTypeName: 'SearchWindow',
    Template: UI.get_child('search-window.ui').get_uri(),
    InternalChildren: ['activity', 'empty', 'empty_title', 'hits', 'list', 'match_case', 'query',
        'scroller', 'subtitle', 'summary', 'view'],
}, class extends Gtk.ApplicationWindow {
    /**
     * @param {any} application
     * @param {any} folder
     */
    constructor(application, folder) {
        super({application});

        for (const name of Object.keys(ACTIONS)) {
            const action = WeftGtk.Action.new(name, null, this);

            action.connect('start', onAction);
            this.add_action(action);
        }
        this._query.connect('changed', onQueryChanged);
        this._query.connect('activate', onQueryChanged);
        this._match_case.connect('toggled', onQueryChanged);
        this._scroller.connect('edge-reached', onEdgeReached);
        this._list.connect('activate', onHitActivated);
        this._list.factory = Gtk.BuilderListItemFactory.new_from_bytes(null,
            UI.get_child('search-row.ui').load_bytes(null)[0]);
        this.setFolder(folder);
    }

    /** @param {any} folder */
    setFolder(folder) {
        this.folder = folder;
        this._subtitle.label = folder.get_parse_name();
        this.search();
    }

    /** @returns {Generator<unknown, void, any>} as a task, it can be cancelled at each yield */
    *chooseFolder() {
        const folder = yield WeftGtk.choose_file_future(this, WeftGtk.Choice.FOLDER,
            _('Open Folder'), this.folder, null);

        if (folder)
            this.setFolder(folder);
    }

    /** The latest wins: the search before it is cancelled, and has stopped when it starts. */
    search() {
        WeftGtk.widget_spawn_latest(this, 'search', DEBOUNCE, this.run.bind(this));
    }

    /** @param {any} cancellable - cancelled by the next search, Stop, or closing the window */
    async run(cancellable) {
        this._view.future = null;
        if (this._query.text === '') {
            this._hits.clear();
            this._summary.label = '';
            this._empty_title.label = _('Type to Search');
            this._empty.visible = true;
            return;
        }

        const update = () => this.showProgress(search);
        const search = new Search(this._query.text, this._match_case.active, update);
        const hits = Weft.Generator.from(search.inFolder.bind(search, this.folder));

        // The model takes a frame's worth of hits at a time, and none while it is at its limit.
        this._hits.limit = PAGE;
        const feed = this._hits.feed_generator(hits, this);
        const handler = this._hits.connect('notify', update);

        try {
            update();
            await feed.wait(cancellable);
        } catch (error) {
            if (!(error instanceof GLib.Error))
                throw error;
            if (!feed.is_cancelled())
                this._view.future = feed;
        } finally {
            this._hits.disconnect(handler);
            update();
        }
    }

    /** @param {Search} search */
    showProgress({nSearched, nUnreadable}) {
        const {future, limit, loading, n_items: nHits} = this._hits;
        const paused = loading && nHits >= limit;
        const stopped = future?.is_cancelled();

        this._empty_title.label = _('No Results');
        this._empty.visible = !loading && !stopped && nHits === 0;
        this._activity.visible = loading && !paused;
        this._summary.label = [
            fill(ngettext('%d line found', '%d lines found', nHits), nHits),
            fill(ngettext('%d file searched', '%d files searched', nSearched), nSearched),
            nUnreadable &&
                // Translators: a number of files and folders.
                fill(ngettext('%d unreadable', '%d unreadable', nUnreadable), nUnreadable),
            paused && _('scroll for more'),
            stopped && _('stopped'),
        ].filter(Boolean).join(' · ');
    }
});
