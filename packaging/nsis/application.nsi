; A whole installer for one application's folder. gpuship_installer() runs it; so can you:
;
;   gpuship installer app --format nsis --to files.nsh
;   makensis -DNAME=Acme -DVERSION=1.2.0 -DMANUFACTURER="Acme Audio" -DPROGRAM=acme.exe
;            -DFILES=<full path of files.nsh> -DOUTPUT=<full path of setup.exe> application.nsi
;
; Each value is an NSIS string, in which $$ stands for $. These are optional:
;
;   PROGRAM        the file that gets a shortcut
;   PER_USER       installs for the user who runs it, with no administrator
;   VST3_PLUGIN    a name like Acme.vst3: the folder is that plug-in's Contents\x86_64-win
;   LICENSE_FILE   RTF for a page that the user must accept; `gpuship installer --license` writes it
;   ICON_FILE      an .ico file
;
; Installing into the same folder upgrades; another folder gets another copy, with its own shortcuts
; and its own entry among the installed programs. A plug-in has one copy, as a host loads only one.

; NSIS's own Windows build has 32-bit stubs only. Those serve too, except under a 64-bit-only Wine.
Unicode true
!if /FileExists "${NSISDIR}/Stubs/lzma-amd64-unicode"
  Target amd64-unicode
!endif

!include "${FILES}"

; Solid compression stores the kernels of gpuship.dll and gpuship.exe once, but unpacks through a
; temporary file as large as everything.
!if ${GPUSHIP_KILOBYTES} < 100000
  SetCompressor /SOLID lzma
  SetCompressorDictSize 32
!else
  SetCompressor lzma
!endif

!include "${__FILEDIR__}\gpuship.nsh"

!ifdef PER_USER
  RequestExecutionLevel user
  !define USERS current
  !define PROGRAMS_FOLDER "$LOCALAPPDATA\Programs"
  !define COMMON_FOLDER "$LOCALAPPDATA\Programs\Common"
!else
  RequestExecutionLevel admin
  !define USERS all
  !define PROGRAMS_FOLDER "$PROGRAMFILES64"
  !define COMMON_FOLDER "$COMMONFILES64"
!endif

!ifdef VST3_PLUGIN
  !define USUAL_FOLDER "${COMMON_FOLDER}\VST3"
  !define FOLDER_VALUE Vst3Dir
!else
  !define USUAL_FOLDER "${PROGRAMS_FOLDER}\${NAME}"
  !define FOLDER_VALUE InstallDir
!endif

!define PRODUCT_KEY "Software\${MANUFACTURER}\${NAME}"
!define PROGRAMS_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall"

; In a label, a single & underlines the next letter.
!searchreplace LABEL "${NAME}" "&" "&&"
Name "${NAME}" "${LABEL}"
BrandingText "${LABEL} ${VERSION}"
OutFile "${OUTPUT}"
; .onInit replaces this, unless /D has. InstallDirRegKey would read the stub's own registry view.
!define NO_FOLDER "none\${NAME}"
InstallDir "${NO_FOLDER}"
ManifestDPIAware true
AllowSkipFiles off

!ifdef ICON_FILE
  !define MUI_ICON "${ICON_FILE}"
  !define MUI_UNICON "${ICON_FILE}"
!endif

Var Chosen  ; the folder that the user chose; $INSTDIR has the files
Var Home    ; the uninstaller's folder
Var Entry   ; its key among the installed programs
Var Menu

!insertmacro MUI_PAGE_WELCOME
!ifdef LICENSE_FILE
  !insertmacro MUI_PAGE_LICENSE "${LICENSE_FILE}"
!endif
!ifdef GPUSHIP_HAS_FEATURES
  !insertmacro MUI_PAGE_COMPONENTS
!endif
!ifndef VST3_PLUGIN
  !insertmacro MUI_PAGE_DIRECTORY
!endif
!insertmacro MUI_PAGE_INSTFILES
!insertmacro GpushipDriverPage
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Sets the other places from $Chosen. The entry follows the folder, so that two copies have two.
!macro FindPlaces
  !ifdef VST3_PLUGIN
    StrCpy $INSTDIR "$Chosen\${VST3_PLUGIN}\Contents\x86_64-win"
    ; Hosts search the VST3 folder, so nothing but the plug-in goes there.
    StrCpy $Home "${PROGRAMS_FOLDER}\${NAME}"
  !else
    StrCpy $Home $Chosen
  !endif
  StrCpy $Entry "${NAME} in $Home"
  ${WordReplace} $Entry "\" "/" "+" $Entry
  StrCpy $Entry "${PROGRAMS_KEY}\$Entry"
!macroend

!macro DeleteFile FILE
  Delete "$INSTDIR\${FILE}"
!macroend

!macro DeleteFolder FOLDER
  RMDir "$INSTDIR\${FOLDER}"
!macroend

; If they are empty. A host would report an empty Name.vst3 as a broken plug-in.
!macro DeleteOwnFolders
  SetOutPath $TEMP
  RMDir $INSTDIR
  !ifdef VST3_PLUGIN
    RMDir "$Chosen\${VST3_PLUGIN}\Contents"
    RMDir "$Chosen\${VST3_PLUGIN}"
  !endif
!macroend

!macro DeleteEntryAndMenu
  ReadRegStr $0 SHCTX $Entry StartMenuFolder
  ${If} $0 != ""
    Delete "$0\${NAME}.lnk"
    Delete "$0\Save GPU report.lnk"
    Delete "$0\Download GPU libraries.lnk"
    RMDir $0
  ${EndIf}
  DeleteRegKey SHCTX $Entry
!macroend

!macro ForgetFolder
  ReadRegStr $0 SHCTX "${PRODUCT_KEY}" ${FOLDER_VALUE}
  ${If} $0 == $Chosen
    DeleteRegValue SHCTX "${PRODUCT_KEY}" ${FOLDER_VALUE}
    DeleteRegKey /ifempty SHCTX "${PRODUCT_KEY}"
    DeleteRegKey /ifempty SHCTX "Software\${MANUFACTURER}"
  ${EndIf}
!macroend

; As the present registry view knows it. Only the old version knows which files it had.
Function RemoveOldVersion
  ReadRegStr $0 SHCTX $Entry UninstallString
  ${If} $0 != ""
    ReadRegStr $Menu SHCTX $Entry StartMenuFolder
    ReadRegStr $1 SHCTX $Entry InstallLocation
    ${If} $1 == $INSTDIR
      ExecWait '$0 /S /UPGRADE _?=$Home'
    ${Else}
      ; A plug-in is moving, so the old bundle goes too.
      ExecWait '$0 /S _?=$Home' $2
      ${If} $2 == ${GPUSHIP_EXIT_IN_USE}
        Push $1
        !insertmacro GpushipUninstall
        Pop $1
        !insertmacro GpushipFail ${GPUSHIP_EXIT_IN_USE} \
          "The copy in $1 is in use, so nothing was changed. Close what has it loaded, and try again."
      ${EndIf}
    ${EndIf}
    !insertmacro DeleteEntryAndMenu
  ${EndIf}
  !insertmacro ForgetFolder
FunctionEnd

Function NameMenu
  ${GetFileName} $Home $0
  StrCpy $Menu "$SMPROGRAMS\$0"
  StrCpy $1 1
  ${DoWhile} ${FileExists} $Menu
    IntOp $1 $1 + 1
    StrCpy $Menu "$SMPROGRAMS\$0 ($1)"
  ${Loop}
FunctionEnd

Section "-FindPlaces"
  StrCpy $Chosen $INSTDIR
  !insertmacro FindPlaces
  !ifdef VST3_PLUGIN
    StrCpy $0 "$Chosen\${VST3_PLUGIN}"
    ${If} ${FileExists} $0
    ${AndIfNot} ${FileExists} "$0\*.*"
      !insertmacro GpushipFail ${GPUSHIP_EXIT_FOLDER} \
        "$0 is a single file, where this plug-in needs a folder. Remove it, and try again."
    ${EndIf}
  !endif
SectionEnd

!insertmacro GpushipSections

Section "${NAME}" ApplicationSection
  SectionIn RO
  ; Installers made with gpuship 1.0 wrote to their stub's own view.
  SetRegView 32
  Call RemoveOldVersion
  SetRegView 64
  Call RemoveOldVersion
  !insertmacro GpushipApplicationFiles $INSTDIR
  CreateDirectory $Home
  WriteUninstaller "$Home\Uninstall.exe"

  SetOutPath $INSTDIR
  ${If} $Menu == ""
    Call NameMenu
  ${EndIf}
  CreateDirectory $Menu
  !ifdef PROGRAM & ICON_FILE
    CreateShortcut "$Menu\${NAME}.lnk" "$INSTDIR\${PROGRAM}" "" "$Home\Uninstall.exe"
  !else ifdef PROGRAM
    CreateShortcut "$Menu\${NAME}.lnk" "$INSTDIR\${PROGRAM}"
  !endif
  !insertmacro GpushipReportShortcut $Menu
  !insertmacro GpushipDownloadShortcut $Menu

  WriteRegStr SHCTX "${PRODUCT_KEY}" ${FOLDER_VALUE} $Chosen
  WriteRegStr SHCTX $Entry DisplayName "${NAME} ${VERSION}"
  WriteRegStr SHCTX $Entry DisplayVersion "${VERSION}"
  !ifdef ICON_FILE
    WriteRegStr SHCTX $Entry DisplayIcon "$Home\Uninstall.exe"
  !endif
  WriteRegStr SHCTX $Entry Publisher "${MANUFACTURER}"
  WriteRegStr SHCTX $Entry StartMenuFolder $Menu
  WriteRegStr SHCTX $Entry InstallLocation $INSTDIR
  WriteRegStr SHCTX $Entry UninstallString '"$Home\Uninstall.exe"'
  WriteRegStr SHCTX $Entry QuietUninstallString '"$Home\Uninstall.exe" /S'
  WriteRegDWORD SHCTX $Entry NoModify 1
  WriteRegDWORD SHCTX $Entry NoRepair 1
  ${GetSize} $INSTDIR "/S=0K" $0 $1 $2
  WriteRegDWORD SHCTX $Entry EstimatedSize $0
SectionEnd

!insertmacro GpushipDownloadSections

!ifdef GPUSHIP_HAS_FEATURES
  !insertmacro MUI_FUNCTION_DESCRIPTION_BEGIN
    !insertmacro GpushipDescriptions
    !insertmacro MUI_DESCRIPTION_TEXT ${ApplicationSection} "The program itself."
  !insertmacro MUI_FUNCTION_DESCRIPTION_END
!endif

Function .onInit
  SetShellVarContext ${USERS}
  SetRegView 64
  StrCpy $0 "${NO_FOLDER}"
  ${If} $INSTDIR == $0
    ReadRegStr $0 SHCTX "${PRODUCT_KEY}" ${FOLDER_VALUE}
    ${If} $0 == ""
      SetRegView 32
      ReadRegStr $0 SHCTX "${PRODUCT_KEY}" ${FOLDER_VALUE}
      SetRegView 64
    ${EndIf}
    ${If} $0 == ""
      StrCpy $0 "${USUAL_FOLDER}"
    ${EndIf}
    StrCpy $INSTDIR $0
  ${EndIf}
  !insertmacro GpushipReadOptions
FunctionEnd

Function .onInstFailed
  !insertmacro DeleteOwnFolders
FunctionEnd

; It removes what was installed, by name, and leaves whatever the user has put in the folder.
Section Uninstall
  SetShellVarContext ${USERS}
  SetRegView 64
  !ifdef VST3_PLUGIN
    ReadRegStr $Chosen SHCTX "${PRODUCT_KEY}" ${FOLDER_VALUE}
    ${If} $Chosen == ""
      StrCpy $Chosen "${USUAL_FOLDER}"
    ${EndIf}
  !else
    StrCpy $Chosen $INSTDIR
  !endif
  !insertmacro FindPlaces
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /UPGRADE $1
  ${If} ${Errors}
    !insertmacro GpushipUninstall
    !insertmacro ForgetFolder
  ${EndIf}
  !insertmacro GpushipEachApplicationFile DeleteFile
  !insertmacro GpushipEachApplicationFolder DeleteFolder
  !insertmacro DeleteEntryAndMenu
  !insertmacro DeleteOwnFolders
  Delete "$Home\Uninstall.exe"
  RMDir $Home
SectionEnd
