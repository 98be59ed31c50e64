# shellcheck shell=bash
# Android's own readers of dex and of manifests, an assembler for dex, an obfuscator with a library to try it on, and three real apps.
debian aapt android-framework-res dexdump dexlist libguava-java libsmali-java proguard-cli
mkdir -p android
# apk NAME PACKAGE FILE
apk() {
  if [ ! -f "android/$1.apk" ]; then
    package=$(npm pack --silent "$2")
    tar -xzOf "$package" "package/apks/$3" >android/part
    mv android/part "android/$1.apk"
    rm "$package"
  fi
}
apk settings-5 io.appium.settings@5.12.22 settings_apk-debug.apk
apk settings-8 io.appium.settings@8.0.10 settings_apk-debug.apk
apk server appium-uiautomator2-server@10.6.6 appium-uiautomator2-server-v10.6.6.apk
