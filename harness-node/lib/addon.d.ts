/** What `harness-node/src/lib.rs` exports. */
export interface Addon {
  Native: new (options: string) => Native;
  claudeEvents(): [event: string, seconds: number][];
}

type Callback = (index: number, values: string) => string;

interface Native {
  call(name: string, request: string, callback?: Callback): string;
  callAsync(name: string, request: string, callback?: Callback): Promise<string>;
  runHook(args: readonly string[], callback?: Callback): [stdout: string, stderr: string];
}
