package io.github.rpcresources.stacks.browser;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.interactions.PointerInput;
import org.openqa.selenium.interactions.PointerInput.Origin;
import org.openqa.selenium.interactions.Sequence;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, with the few verbs that the tests need. */
public final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    public Browser() {
        ChromeOptions options = new ChromeOptions().setBinary(onPath("chromium"));
        options.addArguments(
                "--headless",
                "--window-size=1360,1400",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    private static File onPath(String program) {
        return Stream.of(requireNonNull(System.getenv("PATH")).split(File.pathSeparator, -1))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(program + " is not on the PATH"));
    }

    /** Goes to a URL with a wide, light window, and with no errors or storage from before. */
    public void go(String url) {
        driver.get("about:blank");
        errors();
        resize(1360, 1400);
        prefer("light");
        driver.get(url);
    }

    /** Opens the page, and waits for its first reading. */
    public void open(String url) {
        go(url);
        awaitText("#clock", ", at ");
    }

    public void reload() {
        driver.navigate().refresh();
        awaitText("#clock", ", at ");
    }

    public String url() {
        return requireNonNull(driver.getCurrentUrl());
    }

    public void awaitText(String selector, String... parts) {
        until(() -> assertThat(String.join("\n", texts(selector))).contains(parts));
    }

    public static void until(ThrowingRunnable assertion) {
        await().pollInSameThread().atMost(Duration.ofSeconds(25)).untilAsserted(assertion);
    }

    /** Waits until the page has drawn two more readings. */
    public void awaitRefreshes() {
        for (int i = 0; i < 2; i++) {
            List<String> before = texts("#clock");
            until(() -> assertThat(texts("#clock")).isNotEqualTo(before));
        }
    }

    @SuppressWarnings("unchecked")
    public List<String> texts(String selector) {
        return (List<String>) requireNonNull(driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector));
    }

    public @Nullable Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Waits for a button or link with this text to show, and clicks the first. */
    public void click(String text) {
        clickFirst(By.xpath("//*[self::button or self::a][.='" + text + "']"));
    }

    public void clickOn(String selector) {
        clickFirst(By.cssSelector(selector));
    }

    private void clickFirst(By by) {
        until(() -> assertThat(showing(by)).as("%s", by).isNotEmpty());
        WebElement found = showing(by).get(0);
        driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", found);
        found.click();
    }

    private List<WebElement> showing(By by) {
        return driver.findElements(by).stream().filter(WebElement::isDisplayed).toList();
    }

    /** Fills in Spring Security's form, to which the page leads, and waits for the page. */
    public void signIn(String page, String user, String password) {
        go(page);
        type("#username", user);
        type("#password", password, Keys.ENTER);
        until(() -> assertThat(url()).doesNotContain("login"));
        open(page);
    }

    public void back() {
        driver.navigate().back();
    }

    /** Returns the text of a cell. Its row is known by the start of its first cell. */
    public String cell(String table, String row, String column) {
        return (String) requireNonNull(driver.executeScript("""
                const [table, row, column] = arguments;
                return [...document.querySelectorAll(`#${table}-rows tr`)]
                    .find(tr => tr.firstChild.textContent.startsWith(row))
                    ?.querySelector(`[data-label="${column}"]`)?.textContent ?? '(no such cell)'
                """, table, row, column));
    }

    /** Asserts that the first match is whole within the window, and below the header. */
    public void assertInView(String selector) {
        assertThat(driver.executeScript("""
                        const box = document.querySelector(arguments[0]).getBoundingClientRect();
                        const top = document.querySelector('header').getBoundingClientRect().bottom;
                        return box.height > 0 && box.top >= top && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth
                        """, selector))
                .as("%s is in view", selector)
                .isEqualTo(true);
    }

    /** Waits until nothing, be it the page or a table in it, can be scrolled sideways. */
    public void awaitNoSidewaysScroll() {
        until(() -> assertThat(evaluate("""
                        [document.documentElement, ...document.querySelectorAll('.table')]
                            .filter(e => e.scrollWidth > e.clientWidth)
                            .map(e => `${e.dataset.key ?? 'the page'} at ${innerWidth} px`)
                        """)).isEqualTo(List.of()));
    }

    /** Returns what a paste would give. */
    public @Nullable Object clipboard() {
        driver.executeCdpCommand(
                "Browser.grantPermissions",
                Map.of("permissions", List.of("clipboardReadWrite", "clipboardSanitizedWrite")));
        return evaluate("navigator.clipboard.readText()");
    }

    /** Drags a finger to the right, from the middle of an element. */
    public void swipe(String selector, int by) {
        WebElement element = driver.findElement(By.cssSelector(selector));
        driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", element);
        var finger = new PointerInput(PointerInput.Kind.TOUCH, "finger");
        driver.perform(List.of(new Sequence(finger, 0)
                .addAction(finger.createPointerMove(Duration.ZERO, Origin.fromElement(element), 0, 0))
                .addAction(finger.createPointerDown(0))
                .addAction(finger.createPointerMove(Duration.ofMillis(200), Origin.fromElement(element), by, 0))
                .addAction(finger.createPointerUp(0))));
    }

    public void type(String selector, CharSequence... keys) {
        driver.findElement(By.cssSelector(selector)).sendKeys(keys);
    }

    /** Types into whatever has the focus. */
    public void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    public void drag(String selector, int fromMiddle, int by) {
        driver.executeScript("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector);
        new Actions(driver)
                .moveToElement(driver.findElement(By.cssSelector(selector)), fromMiddle, 0)
                .clickAndHold()
                .moveByOffset(by, 0)
                .release()
                .perform();
    }

    public void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    public void assertNoBrokenFigureOrError() {
        assertThat((String) evaluate("document.body.innerHTML"))
                .doesNotContain("NaN", "undefined", "Infinity", "[object");
        assertThat(errors()).isEmpty();
    }

    public void prefer(String colorScheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
    }

    public List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Runs a check in a wide window, a narrow one and a phone's, and leaves a light and a dark picture of each. */
    public void atEachSize(String name, Runnable check) throws IOException {
        for (int[] size : new int[][] {{1280, 800}, {880, 900}, {390, 844}}) {
            resize(size[0], size[1]);
            awaitNoSidewaysScroll();
            check.run();
            for (String scheme : List.of("dark", "light")) {
                prefer(scheme);
                evaluate("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))");
                screenshot(name + "-" + size[0] + "-" + scheme);
            }
        }
    }

    /** Leaves a picture in the build folder, for a person to look at. */
    public void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
