const WIDTH = 30;

/** A progress bar, shown only on a terminal. */
export function progressBar(label: string): { update(share: number): void; clear(): void } {
  const { stderr } = process;
  let shown = -1;
  return {
    update(share) {
      const percent = Math.floor(100 * share);
      if (!stderr.isTTY || percent === shown) return;
      shown = percent;
      stderr.write(`\r${label} [${'#'.repeat(Math.round(WIDTH * share)).padEnd(WIDTH, '.')}] ${percent}%`);
    },
    clear() {
      if (shown >= 0) stderr.write('\r\u001b[K');
    },
  };
}
