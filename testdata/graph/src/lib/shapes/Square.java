package lib.shapes;

public class Square extends Base implements Shape {
    public int edge() {
        return 8;
    }
}
