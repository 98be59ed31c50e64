package lib.shapes;

public class Square extends Base implements Shape {
    String name() {
        return "square";
    }

    public int edge() {
        return 8;
    }
}
