import assert from 'node:assert/strict';
import {test} from 'node:test';
import {CONTENDER, UPSCALER, squareOn, withDemo} from './demo_page.js';
import {FAULTY_DRIVER, PHOTO, inPage} from './pages.js';

const inState = (page, state) => page.locator(`body[data-state="${state}"]`).waitFor();
const liveTracks = (page) =>
  page.evaluate(() => window.tracks.filter(({readyState}) => readyState === 'live').length);
const pixelsOf = (page, id, area) =>
  page.$eval(
    `#${id} canvas`,
    (canvas, area) => [...canvas.getContext('2d').getImageData(...area).data],
    area,
  );

test('the demo upscales its sample on both backends, and its figures are of one round', () =>
  withDemo(async (page, shows) => {
    await page.unroute(UPSCALER);
    await page.addInitScript(() => {
      const {drawArrays} = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.drawArrays = function (...args) {
        top.texelDraws = (top.texelDraws ?? 0) + 1;
        drawArrays.apply(this, args);
      };
    });
    await page.goto('/');
    await page.locator('#dot').waitFor();
    await shows('status', 'Loading the model for stock');
    const drawsOfStart = await page.evaluate(() => window.texelDraws);
    await inState(page, 'idle');
    assert.ok((await page.evaluate(() => window.texelDraws)) > drawsOfStart, 'Texel drew nothing');
    assert.ok(await page.isHidden('#dot'));

    const [texel, stock] = [
      await pixelsOf(page, 'texel', [24, 24, 16, 16]),
      await pixelsOf(page, 'webgl', [24, 24, 16, 16]),
    ];
    assert.ok(new Set(texel).size > 10 && texel.every((x, i) => Math.abs(x - stock[i]) <= 1));
    const figures =
      /First picture: [\d.]+ ms\nLongest freeze: [\d.]+ ms\nMedian frame: ([\d.]+) ms/;
    const timeOf = async (id) => figures.exec(await page.textContent(`#${id}`))[1];
    const ratio = (await timeOf('webgl')) / (await timeOf('texel'));
    assert.ok(
      (await page.textContent('#status')).includes(
        `On the GPU, Texel ran at ${ratio.toFixed(1)}x `,
      ),
    );
    await page.screenshot({path: 'build/demo-desktop.png', fullPage: true});

    await page.route(UPSCALER, () => {});
    await page.setInputFiles('#file', await squareOn(page, 20, 20));
    await shows('original', '20 x 20');
    assert.doesNotMatch(await page.innerText('.pictures'), / ms/);
  }));

test('the demo upscales the middle of a large, transparent photo, and takes it twice', () =>
  withDemo(async (page, shows) => {
    await page.goto('/web/');
    const photo = await squareOn(page, 3000, 2000);
    await page.setInputFiles('#file', photo);
    await shows('original', '128 x 128 pixels, the middle of 3000 x 2000');
    await inState(page, 'idle');
    for (const id of ['texel', 'webgl']) {
      const acrossEdge = await pixelsOf(page, id, [111, 128, 2, 1]);
      assert.deepEqual(acrossEdge, [187, 187, 187, 255, 0, 0, 0, 255]);
    }
    // A browser reports no change for the file that the input still has.
    assert.equal(await page.inputValue('#file'), '');

    await page.setInputFiles('#file', {...photo, name: '<b>x</b>.txt', buffer: Buffer.from('x')});
    await shows('status', '<b>x</b>.txt is not a picture');
    await page.selectOption('#effect', 'blur');
    await shows('original', '480 x 320 pixels, shrunk from 3000 x 2000');
  }));

test('the demo never leaves the camera on, and goes back to the photo', () =>
  withDemo(async (page, shows) => {
    await page.goto('/web/');
    const look = () => page.$eval('#camera', (x) => getComputedStyle(x).backgroundColor);
    const off = await look();
    await page.$eval('#camera', (button) => [1, 2, 3].forEach(() => button.click()));
    await shows('original', 'the middle of 640 x 480');
    await page.waitForFunction(() => window.tracks.length === 2);
    assert.equal(await liveTracks(page), 1);
    assert.equal(await page.textContent('#camera'), 'Turn the camera off');
    assert.notEqual(await look(), off);

    await page.selectOption('#effect', 'blur');
    await shows('original', '480 x 360');
    await shows('status', "stock's speed");
    assert.equal(await liveTracks(page), 1);

    await page.click('#camera');
    assert.equal(await liveTracks(page), 0);
    await shows('original', '32 x 32');
    await page.selectOption('#effect', 'upscale');
    await inState(page, 'idle');
    assert.equal(await page.$eval('#texel canvas', ({width}) => width), 64);
  }));

test('the demo gives the right advice for each trouble', () =>
  withDemo(async (page, shows) => {
    const failsOnce = (url) => page.route(url, (route) => route.abort(), {times: 1});
    await failsOnce(PHOTO);
    await page.goto('/web/');
    await shows('status', 'The sample photo could not be downloaded');
    await failsOnce(CONTENDER);
    await page.selectOption('#effect', 'upscale');
    await shows('status', 'contender.html could not be downloaded');
    await failsOnce(UPSCALER);
    await page.selectOption('#effect', 'upscale');
    await shows('status', 'The model could not be downloaded');

    await page.click('#camera');
    await inState(page, 'camera on');
    await page.evaluate(() => window.tracks[0].dispatchEvent(new Event('ended')));
    await shows('status', 'The camera has stopped');
    assert.equal(await page.textContent('#camera'), 'Use the camera');
    for (const [name, advice] of [
      ['NotFoundError', 'No camera was found'],
      ['NotAllowedError', 'Allow it in the browser'],
      ['NotReadableError', 'Close any other app'],
    ]) {
      await page.evaluate((name) => {
        navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', name));
      }, name);
      await page.click('#camera');
      await shows('status', advice);
    }
    await page.evaluate(() => delete Navigator.prototype.mediaDevices);
    await page.click('#camera');
    await shows('status', 'Use HTTPS or localhost');
  }));

test("the demo's benchmark names its workload, and gives way", () =>
  withDemo(async (page, shows) => {
    await page.route('**/bench/contender.js', () => {});
    await page.goto('/web/');
    for (const interrupt of [
      () => page.getByRole('button', {name: 'Cancel'}).click(),
      () => page.click('#camera'),
      async () => page.setInputFiles('#file', await squareOn(page, 20, 20)),
    ]) {
      await page.click('#run');
      await shows('bench-status', 'Measuring facemesh, 1 of 4');
      assert.equal(await liveTracks(page), 0);
      await interrupt();
      await shows('bench-status', 'Stopped');
      assert.equal(await page.locator('iframe[src*=bench]').count(), 0);
    }
    await shows('original', '20 x 20');
  }));

test('the demo takes a double-click on Run for one click, and shows that it is at work', () =>
  withDemo(async (page, shows) => {
    await page.route('**/bench/contender.js', () => {});
    await page.goto('/web/');
    await page.dblclick('#run');
    await shows('bench-status', 'Measuring facemesh, 1 of 4');
    await shows('bench-status + span', /^[2-9] s$/);
    assert.equal(await page.locator('iframe[src*=bench]').count(), 1);
    await page.dblclick('#run');
    await inState(page, 'idle');
    assert.equal(await page.innerText('p:has(#bench-status)'), 'Stopped.');
  }));

test('the demo offers to go on with a comparison that gave way to the check', () =>
  withDemo(async (page, shows) => {
    await page.route(UPSCALER, () => {}, {times: 1});
    await page.goto('/web/');
    await page.waitForRequest(UPSCALER);
    assert.ok(await page.isHidden('#resume'));
    await page.click('#check');
    await page.getByRole('button', {name: 'Go on with the comparison'}).click();
    await shows('status', "stock's speed");
    await shows('webgl', 'Median frame');
    assert.ok(await page.isHidden('#resume'));

    await page.click('#camera');
    await inState(page, 'camera on');
    await page.click('#check');
    assert.equal(await liveTracks(page), 0);
    await page.click('#resume');
    await inState(page, 'camera on');
  }));

test('the demo opens an SVG, of a stated size or of none', () =>
  withDemo(async (page, shows) => {
    const choose = (size) =>
      page.setInputFiles('#file', {
        name: 'drawing.svg',
        mimeType: 'image/svg+xml',
        buffer: Buffer.from(
          `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1" ${size}>
            <rect width="2" height="1" fill="red"/><script>top.hasRun = true</script></svg>`,
        ),
      });
    await page.goto('/web/');
    await choose('width="40" height="20"');
    await shows('original', '40 x 20 pixels');
    await inState(page, 'idle');
    assert.deepEqual(await pixelsOf(page, 'texel', [40, 20, 1, 1]), [255, 0, 0, 255]);
    await choose('');
    await shows('original', '128 x 128 pixels, the middle of');
    assert.deepEqual(await pixelsOf(page, 'original', [64, 64, 1, 1]), [255, 0, 0, 255]);
    await choose('width="200000" height="100000"');
    await shows('original', 'the middle of 4096 x 2048');
    assert.equal(await page.evaluate('window.hasRun'), undefined);
  }));

test("the demo's headline is of the median frame, which one stall does not move", () =>
  withDemo(async (page, shows) => {
    // Each backend's last frame takes a minute by its clock.
    await page.addInitScript(() => {
      const now = performance.now.bind(performance);
      const isLast = () => top.document.getElementById('status').textContent.includes('5 of 5');
      let stalls = 0;
      if (window !== top) performance.now = () => now() + 60_000 * (isLast() ? ++stalls : 0);
    });
    await page.goto('/web/');
    await shows('status', "stock's speed");
    for (const id of ['texel', 'webgl']) {
      assert.ok(/Median frame: ([\d.]+) ms/.exec(await page.textContent(`#${id}`))[1] < 30_000);
    }
  }));

test('the demo says so if Texel ran on the CPU, and the check says why', () =>
  withDemo(async (page, shows) => {
    await page.addInitScript(FAULTY_DRIVER);
    await page.goto('/web/');
    await inState(page, 'idle');
    assert.match(await page.textContent('#status'), /On the CPU, it ran at [\d.]+x stock's speed/);
    await page.click('#check');
    await shows('check-status', 'Texel cannot use this GPU');
    await shows('check-report', 'refused a shader');
  }));

test('the demo gives advice for an error that it did not expect, and logs the error', () =>
  withDemo(async (page, shows) => {
    const logged = [];
    page.on('console', (message) => logged.push(message.text()));
    await page.addInitScript(() => {
      CanvasRenderingContext2D.prototype.putImageData = () => {
        throw new RangeError('E_0x17');
      };
    });
    await page.route('**/models/facemesh.json', (route) => route.abort());
    await page.goto('/web/');
    await shows('status', 'That did not finish. Check your connection');
    await page.click('#run');
    await shows('bench-status', 'That did not finish. Check your connection');
    assert.doesNotMatch(await page.innerText('main'), /E_0x17|Error|fetch/);
    assert.match(logged.join(), /E_0x17/);
  }));

test("the demo's reports work by keyboard, in the dark, on a phone's width", () =>
  withDemo(async (page, shows) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.setViewportSize({width: 320, height: 740});
    await page.goto('/web/');
    const name = `${'long'.repeat(30)}.txt`;
    await page.setInputFiles('#file', {name, mimeType: 'text/plain', buffer: Buffer.from('x')});
    await shows('status', name);

    await page.$eval('#workloads option', (option) => (option.value = '^search-sorted$'));
    await page.focus('#camera');
    await press('Tab', 'Tab', 'Enter');
    await shows('bench-status', 'Done');
    await press('Tab', 'Enter');
    await shows('bench-copied', 'clipboard');
    assert.match(await page.textContent('#bench-status'), /^Done/);
    const report = await clipboard();
    assert.match(report, /\| search-sorted +\| texel[^]*- Warm ms: /);
    assert.doesNotMatch(report, /WRONG/);
    assert.match(await page.textContent('#chart'), /search-sorted[\d.]+x/);
    const ground = () => page.$eval('#chart rect', (rect) => getComputedStyle(rect).fill);
    const light = await ground();
    await page.emulateMedia({colorScheme: 'dark'});
    assert.notEqual(await ground(), light);

    await press('Tab', 'Tab', 'Enter');
    await page.waitForFunction(() => document.getElementById('check-progress').value > 0);
    await shows('check-status', /All \d+ checks passed/);
    await press('Tab', 'Enter');
    await shows('check-copied', 'clipboard');
    assert.match(await page.textContent('#check-status'), /^All \d+ checks passed/);
    assert.match(JSON.parse(await clipboard()).renderer, /SwiftShader/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 320));
    await page.screenshot({path: 'build/demo-phone.png', fullPage: true});
  }));

test('the demo explains a browser without WebGL2', () =>
  inPage(
    async (page) => {
      await page.goto('/web/');
      const advice = (id) => page.locator(`#${id}.error`).textContent();
      assert.match(await advice('status'), /no usable WebGL2/);
      await page.click('#run');
      assert.match(await advice('bench-status'), /no usable WebGL2/);
      await page.click('#check');
      assert.match(await advice('check-status'), /no usable WebGL2/);
    },
    ['--disable-webgl2'],
  ));
