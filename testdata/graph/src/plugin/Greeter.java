package plugin;

public class Greeter implements Runnable {
    public void run() {}
}
