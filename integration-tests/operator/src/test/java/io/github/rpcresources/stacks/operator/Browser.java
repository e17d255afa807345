package io.github.rpcresources.stacks.operator;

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
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, with the few verbs that the tests need. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    Browser() {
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
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(folder -> new File(folder, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(program + " is not on the PATH"));
    }

    /** Goes to a URL with a wide, light window, and with no errors or storage from before. */
    void go(String url) {
        driver.get("about:blank");
        errors();
        resize(1360, 1400);
        prefer("light");
        driver.get(url);
    }

    /** Opens the page, and waits for its first reading. */
    void open(String url) {
        go(url);
        awaitText("#clock", ", at ");
    }

    void reload() {
        driver.navigate().refresh();
        awaitText("#clock", ", at ");
    }

    String url() {
        return driver.getCurrentUrl();
    }

    void awaitText(String selector, String... parts) {
        until(() -> assertThat(String.join("\n", texts(selector))).contains(parts));
    }

    static void until(ThrowingRunnable assertion) {
        await().pollInSameThread().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }

    /** Waits until the page has drawn two more readings. */
    void awaitRefreshes() {
        for (int i = 0; i < 2; i++) {
            List<String> before = texts("#clock");
            until(() -> assertThat(texts("#clock")).isNotEqualTo(before));
        }
    }

    @SuppressWarnings("unchecked")
    List<String> texts(String selector) {
        return (List<String>) driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector);
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Clicks the first button or link with this text that is showing. */
    void click(String text) {
        control(text).click();
    }

    WebElement control(String text) {
        WebElement found = driver.findElements(By.xpath("//*[self::button or self::a][.='" + text + "']")).stream()
                .filter(WebElement::isDisplayed)
                .findFirst()
                .orElseThrow();
        driver.executeScript("arguments[0].scrollIntoView({block: 'center'})", found);
        return found;
    }

    void type(String selector, CharSequence... keys) {
        driver.findElement(By.cssSelector(selector)).sendKeys(keys);
    }

    /** Types into whatever has the focus. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    void drag(String selector, int fromMiddle, int by) {
        new Actions(driver)
                .moveToElement(driver.findElement(By.cssSelector(selector)), fromMiddle, 0)
                .clickAndHold()
                .moveByOffset(by, 0)
                .release()
                .perform();
    }

    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    void assertNoBrokenFigureOrError() {
        assertThat((String) evaluate("document.body.innerHTML"))
                .doesNotContain("NaN", "undefined", "Infinity", "[object");
        assertThat(errors()).isEmpty();
    }

    void prefer(String colorScheme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
    }

    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Leaves a picture in the build folder, for a person to look at. */
    void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
