// Takes the place of PyScript's IndexedDB package cache. The lab installs no packages, and
// PyScript never starts in a browser that blocks storage.
export default class extends Map {
  constructor() {
    super();
  }
  async sync() {}
  async close() {}
}
