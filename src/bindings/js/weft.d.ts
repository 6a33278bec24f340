// SPDX-License-Identifier: LGPL-2.1-or-later

// Weft as GJS shows it with the override. The types of GLib and GIO are described by their shape,
// so this file needs no other declarations. Durations are in milliseconds.

declare module 'gi://Weft?version=1' {
    import Weft from 'gi://Weft';
    export default Weft;
}

declare module 'gi://Weft' {
    namespace Weft {
        interface Cancellable {
            cancel(): void;
            is_cancelled(): boolean;
        }
        interface Bytes {
            get_size(): number;
            toArray(): Uint8Array;
        }
        type Stop = Cancellable | null;
        type Data = string | Uint8Array | Bytes;
        /** A path or a Gio.File. */
        type File = string | {get_uri(): string};

        type Outcome<R> = R extends globalThis.Generator<unknown, infer T, any> ? Awaited<T>
            : R extends Coroutine<infer T> ? T : Awaited<R>;
        /** An async or a generator function. Its cancellable follows its arguments. */
        type Work<A extends unknown[], R> = (...args: [...A, Cancellable]) => R;
        /** What ensure_future() makes of a function, a coroutine, a thenable or a value. */
        type Result<W> = W extends (cancellable: Cancellable) => infer R ? Outcome<R> : Outcome<W>;
        type Input = Work<[], unknown> | {} | null | undefined;
        type Source<T> = Iterable<T> | AsyncIterable<T> |
            ((cancellable: Cancellable) => Iterable<T> | AsyncIterable<T>);

        enum Error {
            FAILED, NOT_IN_TASK, NESTED_DISPATCH, DEADLOCK, NO_RESOURCES, INVALID_STATE, PENDING,
            STOPPED, CLOSED, TYPE_MISMATCH, EMPTY, ABANDONED, EMITTER_GONE, TOO_LARGE, UNKNOWN_JOB,
            WORKER_DIED, PROTOCOL, EXCEPTION,
        }
        enum Clock { REAL, MANUAL, AUTO }
        enum CommandFlags {
            NONE = 0, ANY_STATUS = 1, MERGE_STDERR = 2, STREAM_STDIN = 4, STREAM_STDOUT = 8,
            STREAM_STDERR = 16, SHARE_TERMINAL = 32,
        }
        enum CopyFlags { NONE, OVERWRITE }
        enum GroupPolicy { CANCEL_ON_ERROR, COLLECT, INDEPENDENT }
        enum Shutdown { DRAIN, CANCEL }
        enum SlotPolicy { REPLACE, DROP, QUEUE }
        enum WalkFlags { NONE = 0, FOLLOW_SYMLINKS = 1, SKIP_HIDDEN = 2, SORTED = 4, DETAILS = 8 }

        class Future<T = unknown> implements PromiseLike<T> {
            readonly done: boolean;
            progress: number;
            then: Promise<T>['then'];
            catch: Promise<T>['catch'];
            finally: Promise<T>['finally'];
            /** Gives false if the future had been resolved, rejected or cancelled. */
            resolve(value: T | PromiseLike<T>): boolean;
            reject(reason?: unknown): boolean;
            /** Gives the result or throws the failure, without waiting. */
            result(): T;
            /** Stops the work behind the future on cancellation, or leaves a plain future. */
            wait(cancellable?: Stop): Future<T>;
            cancel(): boolean;
            is_cancelled(): boolean;
            is_cancelling(): boolean;
            mark_observed(): void;
            bind_to_object(owner: object): void;
            bind_to_cancellable(cancellable: Stop): void;
            connect(signal: string, handler: (future: this, ...args: any[]) => void): number;
            disconnect(handler: number): void;
        }
        class Task<T = unknown> extends Future<T> {
            private constructor();
            get_name(): string;
            set_name(name: string | null): void;
        }
        abstract class Coroutine<T = unknown> {
            protected result?: T;
        }
        class Loop {
            private constructor();
            static get_current(): Loop;
            run_until_complete<W extends Input>(work: W): Result<W>;
            run_forever(): void;
            stop(): void;
            list_tasks(): Task[];
            dump_tasks(): string;
            set_clock(clock: Clock): void;
            set_error_handler(
                handler: ((loop: Loop, future: Future, error: {message: string}) => void) | null): void;
        }

        function spawn<R>(work: Work<[], R>): Task<Outcome<R>>;
        function spawn<A extends unknown[], F extends Work<A, unknown>>(
            work: F, ...args: A): Task<Outcome<ReturnType<F>>>;
        function coroutine<A extends unknown[], F extends Work<A, globalThis.Generator>>(
            work: F, ...args: A): Coroutine<Outcome<ReturnType<F>>>;
        function ensure_future<W extends Input>(work: W): Future<Result<W>>;
        /** Runs work that no cancellation reaches. A cancelled generator can still yield it. */
        function clean_up<R>(work: Work<[], R>): Task<Outcome<R>>;
        function is_cancellation(error: unknown): boolean;
        function sleep(milliseconds: number, cancellable?: Stop): Future<void>;
        /** Awaits `name_async()` and `name_finish()`, or a pair of other names. */
        function call<T = any>(
            target: object, name: string | [string, string], ...args: unknown[]): Future<T>;

        function run<W extends Input>(work: W, cleanUpTime?: number): Promise<Result<W>>;
        function run_application(application: {run(argv: string[]): number}, argv?: string[],
            cleanUpTime?: number): Promise<number>;
        function shut_down(cleanUpTime?: number): Promise<void>;

        function all<W extends Input[] | []>(
            inputs: W, cancellable?: Stop): Future<{[K in keyof W]: Result<W[K]>}>;
        function all<W>(inputs: Iterable<W>, cancellable?: Stop): Future<Result<W>[]>;
        function all_settled<W extends Input>(
            inputs: Iterable<W>, cancellable?: Stop): Future<PromiseSettledResult<Result<W>>[]>;
        function any<W extends Input>(inputs: Iterable<W>, cancellable?: Stop): Future<Result<W>>;
        function race<W extends Input>(inputs: Iterable<W>, cancellable?: Stop): Future<Result<W>>;
        function as_completed<W extends Input>(inputs: Iterable<W>,
            cancellable?: Stop): AsyncIterableIterator<PromiseSettledResult<Result<W>>>;
        function timeout<W extends Input>(
            work: W, milliseconds: number, cancellable?: Stop): Future<Result<W>>;
        function shield<W extends Input>(work: W, cancellable?: Stop): Future<Result<W>>;
        function retry<R>(work: Work<[], R>, options?: {
            attempts?: number, delay?: number, max_delay?: number,
            filter?: (error: unknown, attempt: number) => boolean,
        }, cancellable?: Stop): Future<Outcome<R>>;

        abstract class Spawner {
            spawn<R>(work: Work<[], R>): Future<Outcome<R>>;
            spawn<A extends unknown[], F extends Work<A, unknown>>(
                work: F, ...args: A): Future<Outcome<ReturnType<F>>>;
            cancel(): void;
            bind_to_object(owner: object): void;
            bind_to_cancellable(cancellable: Cancellable): void;
        }
        class TaskGroup extends Spawner {
            static new_full(policy: GroupPolicy, limit: number): TaskGroup;
            add(child: Future<any>): boolean;
            is_cancelled(): boolean;
            /** Gives the outcomes if the policy is COLLECT. */
            wait(cancellable?: Stop): Future<PromiseSettledResult<unknown>[] | undefined>;
        }
        class TaskSlot extends Spawner {
            readonly busy: boolean;
            wait(cancellable?: Stop): Future<void>;
        }
        function group<R>(work: Work<[TaskGroup], R>, options?: {limit?: number, policy?: GroupPolicy},
            cancellable?: Stop): Future<Outcome<R>>;
        function slot(policy?: SlotPolicy, debounce?: number): TaskSlot;

        interface MapOptions<S extends boolean> { limit?: number; ordered?: boolean; settled?: S }
        type Mapped<R, S> = S extends true ? PromiseSettledResult<Outcome<R>> : Outcome<R>;
        function map<T, R, S extends boolean = false>(items: Source<T>, work: Work<[T], R>,
            options?: MapOptions<S>, cancellable?: Stop): Future<Mapped<R, S>[]>;
        function map_iter<T, R, S extends boolean = false>(items: Source<T>, work: Work<[T], R>,
            options?: MapOptions<S>, cancellable?: Stop): AsyncIterableIterator<Mapped<R, S>>;
        function for_each<T>(items: Source<T>, work: Work<[T], unknown>,
            options?: MapOptions<boolean>, cancellable?: Stop): Future<void>;

        function on(emitter: object, signal: string, handler: (...args: any[]) => unknown, options?: {
            policy?: SlotPolicy, debounce?: number, owner?: object, cancellable?: Stop,
            returns?: unknown,
        }): number;
        function wait_signal(emitter: object, signal: string, cancellable?: Stop): Future<any[]>;
        function wait_property<T = unknown>(object: object, name: string,
            wanted?: T | ((value: T) => boolean), cancellable?: Stop): Future<T>;
        function signals(emitter: object, signal: string, backlogOrCancellable?: number | Stop,
            cancellable?: Stop): AsyncIterableIterator<any[]>;

        abstract class Items<T> implements AsyncIterable<T> {
            iterate(cancellable?: Stop): AsyncIterableIterator<T>;
            [Symbol.asyncIterator](): AsyncIterableIterator<T>;
        }
        type Operation<T> = Pick<Promise<T>, 'then' | 'catch' | 'finally'>;
        class Channel<T = unknown> extends Items<T> {
            send(item: T, cancellable?: Stop): Operation<void>;
            /** Sends if that needs no wait. */
            offer(item: T): boolean;
            receive(cancellable?: Stop): Operation<T>;
            receive_many(limit: number, cancellable?: Stop): Future<T[]>;
            get_length(): number;
            is_closed(): boolean;
            close(): void;
        }
        class Generator<T = unknown> extends Items<T> {
            static from<T>(source: Source<T>): Generator<T>;
            next(cancellable?: Stop): Future<T>;
            send(value: unknown, cancellable?: Stop): Future<T>;
            throw(error: unknown, cancellable?: Stop): Future<T>;
            close(): Future<void>;
        }
        function channel<T = unknown>(capacity?: number, itemType?: unknown): Channel<T>;
        function select<T>(channels: Channel<T>[], cancellable?: Stop): Future<[number, T]>;
        function every(interval: number, cancellable?: Stop): AsyncIterableIterator<number>;

        abstract class Holdable {
            acquire(cancellable?: Stop): Future<void>;
            release(): void;
            hold<R>(work: Work<[], R>, cancellable?: Stop): Task<Outcome<R>>;
        }
        class Lock extends Holdable {
            is_locked(): boolean;
        }
        class Semaphore extends Holdable {
            static new(permits: number): Semaphore;
            get_permits(): number;
        }
        class Event {
            set(): void;
            clear(): void;
            is_set(): boolean;
            wait(cancellable?: Stop): Future<void>;
        }

        function file_load(file: File, cancellable?: Stop): Future<Bytes>;
        function file_load_limited(file: File, limit: number, cancellable?: Stop): Future<Bytes>;
        function file_save(file: File, contents: Data, flagsOrCancellable?: number | Stop,
            cancellable?: Stop): Future<void>;
        function file_copy(source: File, destination: File, flagsOrCancellable?: CopyFlags | Stop,
            cancellable?: Stop): Future<void>;
        class FileEntry {
            get_file(): any;
            get_file_type(): number;
            get_depth(): number;
            get_size(): number;
            get_error(): {message: string} | null;
            dup_display_name(): string;
            dup_display_path(): string;
        }
        class Walk extends Items<FileEntry> {
            static new(root: Exclude<File, string>, flags: number): Walk;
            set_max_depth(depth: number): void;
            exclude(pattern: string): void;
            next(cancellable?: Stop): Future<FileEntry>;
        }

        class Stream {
            static new(connection: object): Stream;
            static new_for_streams(input: object | null, output: object | null): Stream;
            read(size: number, cancellable?: Stop): Future<Bytes>;
            read_exactly(size: number, cancellable?: Stop): Future<Bytes>;
            read_all(limit: number, cancellable?: Stop): Future<Bytes>;
            read_until(delimiter: string | number, cancellable?: Stop): Future<Bytes>;
            read_line(cancellable?: Stop): Future<string | null>;
            lines(cancellable?: Stop): AsyncIterableIterator<string>;
            write_all(data: Data, cancellable?: Stop): Future<unknown>;
            close_output(cancellable?: Stop): Future<void>;
            close(cancellable?: Stop): Future<void>;
        }
        function listen(address: object): any;
        function accept(listener: object, cancellable?: Stop): Future<Stream>;
        function connect(address: object, clientOrCancellable?: object | null,
            cancellable?: Stop): Future<Stream>;
        function serve(listener: object, handler: Work<[Stream], unknown>,
            maxConnectionsOrCancellable?: number | Stop, cancellable?: Stop): Future<void>;
        function wait_fd(fd: number, events: number, cancellable?: Stop): Future<number>;
        function wait_unix_signal(signum: number, cancellable?: Stop): Future<void>;
        function wait_child(pid: number, cancellable?: Stop): Future<number>;

        class ProcessOutput {
            get_stdout(): Bytes;
            get_stderr(): Bytes;
            dup_text(): string;
            get_exit_status(): number;
            get_signal(): number;
        }
        class Process extends Future<ProcessOutput> {
            get_stream(): Stream;
            get_stderr_stream(): Stream;
            send_signal(signum: number): void;
        }
        class Command {
            static new(argv: string[], flags: number): Command;
            set_cwd(cwd: string): void;
            setenv(name: string, value: string | null): void;
            start(): Process;
            run(cancellable?: Stop): Future<ProcessOutput>;
        }
        function run_command(argv: string[], timeoutOrCancellable?: number | Stop,
            cancellable?: Stop): Future<ProcessOutput>;

        class ProcessPool {
            static for_module(url: string, maxWorkers?: number): ProcessPool;
            /** The argument and the result travel as JSON. */
            invoke<T = any>(name: string, argument?: unknown, cancellable?: Stop): Future<T>;
            shutdown(mode?: Shutdown, timeout?: number): Future<void>;
        }
        /** In a worker process, serves the jobs and exits. Elsewhere it does nothing. */
        function serve_jobs(jobs: Record<string, (argument: any) => unknown>): void;
        function report_progress(fraction: number): void;
        function check_cancelled(): boolean;

        /** Lets everything else that is ready run, and frames be drawn. */
        function yield(cancellable?: Stop): Promise<void>;
    }

    export default Weft;
}
