; gpuship's part of an NSIS installer. Include the list that `gpuship installer --format nsis`
; wrote, then this file. application.nsi shows each macro in its place:
;
;   GpushipDriverPage       a page after the one that installs: can this machine use its GPU?
;   GpushipSections         an optional section for each feature; put it before your own
;   GpushipDownloadSections the same for the features that are fetched; put it after your own
;   GpushipDescriptions     their texts, between MUI_FUNCTION_DESCRIPTION_BEGIN and _END
;   GpushipReadOptions      in .onInit: /WITHOUT=gemm,conv leaves those features out
;   GpushipReportShortcut   "Save GPU report", in the folder that you name
;   GpushipDownloadShortcut "Download GPU libraries" there, if there are any to fetch
;   GpushipUninstall        at the start of the uninstaller's section
;
; The sections unpack into a folder of their own, verify that, and only then put it in place of the
; old bundle, once no program is using it. A silent install that cannot do so changes nothing, and
; exits with one of the codes below.
;
; Define GPUSHIP_SIGN as a command in which %1 stands for a file, to sign the installer and the
; uninstaller. All the macros use $0 to $4.

!ifndef GPUSHIP_NSH
!define GPUSHIP_NSH

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh
!include WordFunc.nsh

!define GPUSHIP_EXIT_IN_USE 10
!define GPUSHIP_EXIT_DAMAGED 11
!define GPUSHIP_EXIT_FOLDER 12

!define GPUSHIP_NEW "$INSTDIR\.gpuship-new-install"
!define GPUSHIP_OLD "$INSTDIR\.gpuship-old-install"
!define GPUSHIP_DRIVERS "https://www.nvidia.com/drivers"

; A virus scanner or an indexer holds a new file for a moment, so what that stops is tried again.
!define GPUSHIP_PAUSE_MS 250
!define GPUSHIP_OPEN_TRIES 8
!define GPUSHIP_RENAME_TRIES 60

!if ${GPUSHIP_KILOBYTES} > 1757812
  !warning "The files take ${GPUSHIP_KILOBYTES} KiB, and NSIS stops at 2 GB after compression."
!endif

!ifdef GPUSHIP_HAS_DOWNLOADS
  Var GpushipDownloads  ; the features that the user chose, and that have not arrived
!endif

!ifdef GPUSHIP_SIGN
  !finalize `${GPUSHIP_SIGN}` = 0
  !uninstfinalize `${GPUSHIP_SIGN}` = 0
!endif

!macro GpushipFail CODE MESSAGE
  RMDir /r "${GPUSHIP_NEW}"
  RMDir $INSTDIR
  MessageBox MB_OK|MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel ${CODE}
  Abort
!macroend

; Does nothing if there is no FROM. Sets the error flag if it is still there.
!macro GpushipRename FROM TO
  ${For} $0 1 ${GPUSHIP_RENAME_TRIES}
    ClearErrors
    ${IfNot} ${FileExists} "${FROM}"
      ${Break}
    ${EndIf}
    Rename "${FROM}" "${TO}"
    ${IfNot} ${Errors}
      ${Break}
    ${EndIf}
    Sleep ${GPUSHIP_PAUSE_MS}
    SetErrors
  ${Next}
!macroend

; Sets $4 to the file if it is running or loaded, which keeps it from being opened for writing.
!macro GpushipNoteIfInUse FILE
  StrCpy $3 "$INSTDIR\${FILE}"
  System::Call 'kernel32::CreateFileW(w r3, i 0x40000000, i 7, p 0, i 3, i 0, p 0) p .r2 ?e'
  ${If} $2 P<> -1
    System::Call 'kernel32::CloseHandle(p r2)'
    Pop $2
  ${Else}
    Pop $2
    ${IfThen} $2 = 32 ${|} StrCpy $4 $3 ${|}
  ${EndIf}
!macroend

!macro GpushipNoteSetInUse GENERATION
  FindFirst $0 $1 "$INSTDIR\cuda\${GENERATION}\*.dll"
  ${DoUntil} $1 == ""
    !insertmacro GpushipNoteIfInUse "cuda\${GENERATION}\$1"
    FindNext $0 $1
  ${Loop}
  FindClose $0
!macroend

; A running program loads NVIDIA's files as it needs them, so it would mix old ones with new.
!macro GpushipWaitUntilClosed
  ${Do}
    Push $5
    ${For} $5 1 ${GPUSHIP_OPEN_TRIES}
      StrCpy $4 ""
      !insertmacro GpushipEachApplicationFile GpushipNoteIfInUse
      !insertmacro GpushipEachGeneration GpushipNoteSetInUse
      ${If} $4 == ""
        ${Break}
      ${EndIf}
      Sleep ${GPUSHIP_PAUSE_MS}
    ${Next}
    Pop $5
    ${If} $4 == ""
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Close $(^Name), and any program that has it loaded. This file is in use:$\n$\n$4" /SD IDCANCEL IDCANCEL`
      RMDir /r "${GPUSHIP_NEW}"
      SetErrorLevel ${GPUSHIP_EXIT_IN_USE}
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro GpushipNoteOwnSet GENERATION
  ${IfThen} ${FileExists} "$INSTDIR\cuda\${GENERATION}\gpuship-*.json" ${|} StrCpy $4 ours ${|}
!macroend

; Sets $4 to "ours" if the folder's cuda is a bundle. It might be a toolkit, or the user's own.
!macro GpushipFindBundle
  StrCpy $4 ""
  !insertmacro GpushipNoteOwnSet "."
  !insertmacro GpushipEachGeneration GpushipNoteOwnSet
!macroend

!macro GpushipFeatureSection FEATURE CHOICE TITLE DESCRIPTION
  Section "${TITLE}" GpushipSection_${FEATURE}
    !if ${CHOICE} == required
      SectionIn RO
    !endif
    !insertmacro GpushipFiles_${FEATURE} "${GPUSHIP_NEW}"
  SectionEnd
!macroend

!macro GpushipSections
  Section "-GpushipPrepare"
    ; An earlier run may have been ended between its two renames.
    ${IfNot} ${FileExists} "$INSTDIR\cuda"
      !insertmacro GpushipRename "${GPUSHIP_OLD}" "$INSTDIR\cuda"
    ${EndIf}
    RMDir /r "${GPUSHIP_OLD}"
    RMDir /r "${GPUSHIP_NEW}"
    RMDir "$INSTDIR\cuda"
    !insertmacro GpushipFindBundle
    ${If} ${FileExists} "$INSTDIR\cuda"
    ${AndIf} $4 != ours
      !insertmacro GpushipFail ${GPUSHIP_EXIT_FOLDER} \
        "$INSTDIR\cuda belongs to something else. Install into another folder."
    ${EndIf}
    !insertmacro GpushipWaitUntilClosed
    InitPluginsDir
    File "/oname=$PLUGINSDIR\gpuship.exe" "${GPUSHIP_COMMAND}"
    CreateDirectory "${GPUSHIP_NEW}\cuda"
    !insertmacro GpushipFiles_common "${GPUSHIP_NEW}"
  SectionEnd

  !insertmacro GpushipEachFeature GpushipFeatureSection

  Section "-GpushipCommit"
    SetOutPath $PLUGINSDIR
    ; With every feature left out, there may be nothing.
    RMDir "${GPUSHIP_NEW}\cuda"
    ${If} ${FileExists} "${GPUSHIP_NEW}\cuda"
      DetailPrint "Verifying the GPU files"
      nsExec::ExecToLog '"$PLUGINSDIR\gpuship.exe" verify "${GPUSHIP_NEW}"'
      Pop $0
      ${If} $0 != 0
        !insertmacro GpushipFail ${GPUSHIP_EXIT_DAMAGED} \
          "The GPU files did not arrive whole, so nothing was changed. A virus scanner may have removed one, or the disk may be full."
      ${EndIf}
    ${EndIf}
    !insertmacro GpushipWaitUntilClosed
    !insertmacro GpushipRename "$INSTDIR\cuda" "${GPUSHIP_OLD}"
    ${IfNot} ${FileExists} "$INSTDIR\cuda"
      !insertmacro GpushipRename "${GPUSHIP_NEW}\cuda" "$INSTDIR\cuda"
    ${EndIf}
    ${If} ${Errors}
      !insertmacro GpushipRename "${GPUSHIP_OLD}" "$INSTDIR\cuda"
      !insertmacro GpushipFail ${GPUSHIP_EXIT_IN_USE} \
        "$INSTDIR\cuda is in use, so nothing was changed. Close what has it open, and try again."
    ${EndIf}
    !ifdef GPUSHIP_HAS_DOWNLOADS
      !insertmacro GpushipEachGeneration GpushipKeepSet
    !endif
    RMDir /r "${GPUSHIP_OLD}"
    RMDir /r "${GPUSHIP_NEW}"
  SectionEnd
!macroend

; A generation that was fetched whole is kept, so that an upgrade need not download it again. Only the
; manifest of a fetched set lists packages. `gpuship fetch` replaces one whose pins have changed.
!macro GpushipKeepSet GENERATION
  StrCpy $4 fetched
  FindFirst $0 $1 "${GPUSHIP_OLD}\${GENERATION}\gpuship-*.json"
  ${DoUntil} $1 == ""
    FileOpen $2 "${GPUSHIP_OLD}\${GENERATION}\$1" r
    ${Do}
      StrCpy $3 ""
      FileRead $2 $3
      StrCpy $3 $3 12
      ${If} $3 == ""
        StrCpy $4 shipped
        ${Break}
      ${EndIf}
    ${LoopUntil} $3 == '  "packages"'
    FileClose $2
    FindNext $0 $1
  ${Loop}
  FindClose $0
  ${If} $4 == fetched
  ${AndIfNot} ${FileExists} "$INSTDIR\cuda\${GENERATION}"
    !insertmacro GpushipRename "${GPUSHIP_OLD}\${GENERATION}" "$INSTDIR\cuda\${GENERATION}"
  ${EndIf}
!macroend

!macro GpushipDownloadSection FEATURE KILOBYTES TITLE DESCRIPTION
  Section "${TITLE}" GpushipSection_${FEATURE}
    AddSize ${KILOBYTES}
    StrCpy $GpushipDownloads "$GpushipDownloads ${FEATURE}"
  SectionEnd
!macroend

; The program is installed by now, and stays so whatever happens here.
!macro GpushipDownloadSections
  !ifdef GPUSHIP_HAS_DOWNLOADS
    !insertmacro GpushipEachDownload GpushipDownloadSection

    Section "-GpushipFetch"
      ${If} $GpushipDownloads != ""
        nsExec::ExecToLog '"$PLUGINSDIR\gpuship.exe" fetch --to "$INSTDIR\." --features$GpushipDownloads'
        Pop $0
        ${IfThen} $0 == 0 ${|} StrCpy $GpushipDownloads "" ${|}
      ${EndIf}
    SectionEnd
  !endif
!macroend

!macro GpushipDescription FEATURE CHOICE TITLE DESCRIPTION
  !insertmacro MUI_DESCRIPTION_TEXT ${GpushipSection_${FEATURE}} "${DESCRIPTION}"
!macroend

!macro GpushipDescriptions
  !insertmacro GpushipEachDownload GpushipDescription
  !insertmacro GpushipEachFeature GpushipDescription
!macroend

!macro GpushipLeaveOut FEATURE CHOICE TITLE DESCRIPTION
  !if ${CHOICE} != required
    ${WordReplace} ",$1," ",${FEATURE}," "" "+" $2
    ${If} $2 != ",$1,"
      !insertmacro UnselectSection ${GpushipSection_${FEATURE}}
    ${EndIf}
  !endif
!macroend

!macro GpushipReadOptions
  ${GetParameters} $0
  ${GetOptions} $0 "/WITHOUT=" $1
  !insertmacro GpushipEachFeature GpushipLeaveOut
  !insertmacro GpushipEachDownload GpushipLeaveOut
!macroend

!macro GpushipReportShortcut FOLDER
  CreateShortcut "${FOLDER}\Save GPU report.lnk" "$INSTDIR\gpuship.exe" "doctor --isolate --save"
!macroend

!macro GpushipDownloadShortcut FOLDER
  !ifdef GPUSHIP_HAS_DOWNLOADS
    CreateShortcut "${FOLDER}\Download GPU libraries.lnk" "$INSTDIR\gpuship.exe" "fetch --ask"
  !endif
!macroend

!macro GpushipDriverPage
  Page custom GpushipShowDriver

  Function GpushipOpenDrivers
    Pop $0
    ; Through Explorer, so that the browser does not run as administrator.
    Exec '"$WINDIR\explorer.exe" "${GPUSHIP_DRIVERS}"'
  FunctionEnd

  ; Sets $1 to the verdict and the remedy, and $4 to 0 if the GPU can be used.
  Function GpushipAskDoctor
    nsExec::Exec '"$PLUGINSDIR\gpuship.exe" doctor --isolate --dir "$INSTDIR\." --save "$PLUGINSDIR\report.txt"'
    Pop $4
    StrCpy $1 "The graphics driver could not be checked."
    ClearErrors
    FileOpen $0 "$PLUGINSDIR\report.txt" r
    ${IfNot} ${Errors}
      ; The report is UTF-8, which FileRead does not know.
      System::Alloc ${NSIS_MAX_STRLEN}
      Pop $2
      System::Call 'kernel32::ReadFile(p r0, p r2, i 1000, *i, p 0)'
      System::Call 'kernel32::MultiByteToWideChar(i 65001, i 0, p r2, i -1, w .r1, i ${NSIS_MAX_STRLEN})'
      System::Free $2
      FileClose $0
      ${WordFind} $1 "$\nStatus: " "+1{" $1
      ${WordFind} $1 "$\n$\n" "+1{" $1
      ${WordReplace} $1 "GPU: not available. " "" "+1" $1
      ${WordReplace} $1 "GPU: available. " "" "+1" $1
      ${WordReplace} $1 "$\n" "$\r$\n$\r$\n" "+" $1
    ${EndIf}
  FunctionEnd

  Function GpushipShowDriver
    Call GpushipAskDoctor
    ${If} $4 == 0
      !insertmacro MUI_HEADER_TEXT "Graphics card" "$(^NameDA) can use this computer's graphics card."
    ${Else}
      !insertmacro MUI_HEADER_TEXT "Graphics card" "$(^NameDA) is installed, but cannot use a graphics card yet."
    ${EndIf}
    !ifdef GPUSHIP_HAS_DOWNLOADS
      ; The driver is not at fault if the report's remedy is to fetch.
      ${WordReplace} $1 "gpuship fetch" "" "+" $0
      ${If} $0 != $1
        StrCpy $4 0
        StrCpy $GpushipDownloads needed
      ${EndIf}
      ${If} $4 == 0
      ${AndIf} $GpushipDownloads != ""
        StrCpy $1 "The graphics card is suitable, but NVIDIA's libraries have not been downloaded, so some features \
          cannot use it yet. To download them, choose $\"Download GPU libraries$\" in the Start menu."
      ${EndIf}
    !endif
    nsDialogs::Create 1018
    Pop $0
    ${NSD_CreateLabel} 0 0 100% 88u $1
    Pop $0
    ${If} $4 != 0
      ${NSD_CreateButton} 0 92u 200u 16u "&Get a driver at ${GPUSHIP_DRIVERS}"
      Pop $0
      ${NSD_OnClick} $0 GpushipOpenDrivers
      ${NSD_CreateLabel} 0 114u 100% 20u "For help, choose $\"Save GPU report$\" in the Start menu and send the file."
      Pop $0
    ${EndIf}
    ; The installation is done, so there is nothing to go back to or to cancel.
    GetDlgItem $0 $HWNDPARENT 3
    EnableWindow $0 0
    GetDlgItem $0 $HWNDPARENT 2
    EnableWindow $0 0
    nsDialogs::Show
  FunctionEnd
!macroend

!macro GpushipUninstall
  !insertmacro GpushipWaitUntilClosed
  !ifdef GPUSHIP_HAS_DOWNLOADS
    ; They may be in the user's own folder.
    nsExec::Exec '"$INSTDIR\gpuship.exe" fetch --remove'
    Pop $0
  !endif
  !insertmacro GpushipFindBundle
  ${If} $4 == ours
    RMDir /r "$INSTDIR\cuda"
  ${EndIf}
  RMDir /r "${GPUSHIP_OLD}"
  RMDir /r "${GPUSHIP_NEW}"
!macroend

!endif
