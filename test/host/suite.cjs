const Mocha = require('mocha');

/** Lines start with a bar, which is how the launcher tells them from the workbench's own. */
exports.run = async () => {
  const mocha = new (Mocha.Mocha ?? Mocha)({ ui: 'bdd', timeout: 60_000, reporter: function Silent() {} });
  mocha.addFile(require.resolve('./extension.test.cjs'));
  let passes = 0;
  const failures = await new Promise((resolve) =>
    mocha
      .run(resolve)
      .on('pass', ({ title }) => console.log(`| ✓ ${++passes} ${title}`))
      .on('fail', ({ title }, error) => console.log(`| ✗ ${title}\n${error.stack}`)),
  );
  console.log(`| host: ${passes} passed, ${failures} failed`);
  if (failures || !passes) throw new Error(`${failures} failed`);
};
