// The version is pinned, since 1.6 crashes Node 20. This one comes without types.
declare module 'fs-native-extensions' {
  const locks: { tryLock(descriptor: number): boolean; waitForLockSync(descriptor: number): void };
  export default locks;
}
